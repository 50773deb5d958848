from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

from tests.exchange.edge import Edge
from tests.exchange.faults import refuse


def test_orders_from_many_threads_each_get_their_reply(exchange, trader, monkeypatch, tmp_path):
    with closing(Edge(exchange)) as edge:
        edge.authority.cert_pem.write_to_path(tmp_path / "authority.pem")
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
        trader.broker.endpoints = replace(exchange.endpoints, clob=edge.address)
        order = trader.buy()
        exchange.faults.add("POST /order", refuse(400, "no orders found to match"), None)
        with ThreadPoolExecutor(8) as threads:
            reports = list(threads.map(trader.broker.send, [order] * 300))
    assert Counter(report.status for report in reports) == {"done": 300}
    # Losses over HTTP/2 are a matter of chance, and only signing in, on one thread, may use it.
    assert edge.protocols.count("h2") == 1
