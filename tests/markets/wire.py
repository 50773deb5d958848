"""Small replies in the venue's shapes, and recordings made of them."""

import json

from agents.markets.clob import TokenBooks, books_of

TIMESTAMP = "1773230400000"  # 2026-03-11 12:00 UTC


def market_json(id, **fields):
    """A field that is given as `...` is left out."""
    market = {
        "id": str(id),
        "question": f"Will boat {id} win the regatta at Lac Léman?",
        "description": "The race committee's list of finishers decides.",
        "outcomes": '["Yes", "No"]',
        "clobTokenIds": json.dumps([f"{id}01", f"{id}02"]),
        "active": True,
        "closed": False,
        "archived": False,
        "enableOrderBook": True,
        "acceptingOrders": True,
        "orderMinSize": 5,
        "orderPriceMinTickSize": 0.01,
        "endDate": "2026-04-01T00:00:00Z",
    }
    return {name: value for name, value in (market | fields).items() if value is not ...}


def event_json(id, markets, **fields):
    return {"id": str(id), "slug": f"regatta-{id}", "title": f"Regatta {id}", "markets": markets} | fields


def book_json(token, bids=(), asks=(), **fields):
    def levels(side):
        return [{"price": price, "size": size} for price, size in dict(side).items()]

    return {
        "asset_id": str(token),
        "timestamp": TIMESTAMP,
        "bids": levels(bids),
        "asks": levels(asks),
    } | fields


def regatta():
    """Three boats, each bid at 0.40 for 100 shares: NO on all three costs $180 and pays at least $200."""
    markets = [market_json(id, negRisk=True, negRiskMarketID="0xaa") for id in (1, 2, 3)]
    books = [book_json(f"{id}01", {"0.40": "100"}, {"0.42": "100"}) for id in (1, 2, 3)]
    return [event_json(7, markets, negRisk=True)], books


def encoded(value):
    return json.dumps(value, ensure_ascii=False).encode()


def save_recording(folder, events, books):
    (folder / "events.json").write_bytes(encoded(events))
    (folder / "books.json").write_bytes(encoded(books))
    return folder


def books_in(reply, markets):
    books = TokenBooks()
    books.read(reply)
    return books_of(markets, books.by_token)
