"""A TLS front for the CLOB which, like the venue's, offers HTTP/2 and holds its clients to that protocol."""

import asyncio
import ssl
from urllib.parse import urlsplit

import aiohttp
import trustme
from h2.config import H2Configuration
from h2.connection import H2Connection
from h2.events import DataReceived, RequestReceived, StreamEnded
from h2.exceptions import ProtocolError


class Edge:
    """Use `address` for the CLOB, and trust `authority`. `protocols` has an entry for each connection."""

    def __init__(self, exchange, service="clob"):
        self.authority, self.protocols = trustme.CA(), []
        self._exchange, self._clob = exchange, exchange.addresses[service]
        tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        self.authority.issue_cert("127.0.0.1").configure_cert(tls)
        tls.set_alpn_protocols(["h2", "http/1.1"])
        self._server = exchange.run(asyncio.start_server(self._serve, "127.0.0.1", 0, ssl=tls))
        self.address = f"https://127.0.0.1:{self._server.sockets[0].getsockname()[1]}"

    def close(self):
        self._exchange.loop.call_soon_threadsafe(self._server.close)

    async def _serve(self, reader, writer):
        self.protocols.append(protocol := writer.get_extra_info("ssl_object").selected_alpn_protocol())
        try:
            await (self._multiplex if protocol == "h2" else self._pass_on)(reader, writer)
        except (ProtocolError, ConnectionError, asyncio.CancelledError):
            pass
        finally:
            writer.close()

    async def _pass_on(self, reader, writer):
        async def pipe(source, sink):
            try:
                while data := await source.read(2**16):
                    sink.write(data)
            finally:
                sink.close()

        behind, ahead = await asyncio.open_connection("127.0.0.1", urlsplit(self._clob).port)
        await asyncio.gather(pipe(reader, ahead), pipe(behind, writer))

    async def _multiplex(self, reader, writer):
        connection = H2Connection(H2Configuration(client_side=False, header_encoding="utf-8"))
        connection.initiate_connection()
        requests, answering = {}, []

        async def answer(session, stream, headers, body):
            plain = {name: value for name, value in headers.items() if not name.startswith(":")}
            address = self._clob + headers[":path"]
            async with session.request(headers[":method"], address, headers=plain, data=bytes(body)) as reply:
                content = await reply.read()
            connection.send_headers(
                stream, [(":status", str(reply.status)), ("content-type", reply.content_type)]
            )
            connection.send_data(stream, content, end_stream=True)
            writer.write(connection.data_to_send())

        async with aiohttp.ClientSession() as session:
            while data := await reader.read(2**16):
                for event in connection.receive_data(data):
                    if isinstance(event, RequestReceived):
                        requests[event.stream_id] = dict(event.headers), bytearray()
                    elif isinstance(event, DataReceived):
                        requests[event.stream_id][1].extend(event.data)
                        connection.acknowledge_received_data(event.flow_controlled_length, event.stream_id)
                    elif isinstance(event, StreamEnded):
                        request = requests.pop(event.stream_id)
                        answering.append(asyncio.create_task(answer(session, event.stream_id, *request)))
                writer.write(connection.data_to_send())
