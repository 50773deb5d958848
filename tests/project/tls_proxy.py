"""A proxy on loopback that ends TLS and passes the bytes on, with a certificate made for the occasion."""

import asyncio
import ssl
import threading
from contextlib import contextmanager, suppress

import trustme


async def pipe(reader, writer):
    with suppress(OSError):
        while data := await reader.read(65536):
            writer.write(data)
            await writer.drain()
    writer.close()


@contextmanager
def tls_proxy(port, upstream_host, upstream_port):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    trustme.CA().issue_cert("localhost").configure_cert(context)
    listening, finished = threading.Event(), threading.Event()

    async def forward(reader, writer):
        their_reader, their_writer = await asyncio.open_connection(upstream_host, upstream_port)
        await asyncio.gather(pipe(reader, their_writer), pipe(their_reader, writer))

    async def serve():
        server = await asyncio.start_server(forward, "127.0.0.1", port, ssl=context)
        listening.set()
        await asyncio.to_thread(finished.wait)
        server.close()

    thread = threading.Thread(target=lambda: asyncio.run(serve()))
    thread.start()
    try:
        assert listening.wait(30)
        yield
    finally:
        finished.set()
        thread.join()
