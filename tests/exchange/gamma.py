"""Gamma's keyset listings, with the quirks that have caught other clients out."""

import json
from functools import partial

from aiohttp import web

from tests.exchange.markets import BINARY_MODULE, v2_position

PAGE = 100


def install(exchange):
    exchange.route("gamma", "GET /events/keyset", partial(list_events, exchange.markets))
    exchange.route("gamma", "GET /markets/keyset", partial(list_markets, exchange.markets))


async def list_events(markets, request):
    query = request.query
    with markets.lock:
        events = [
            event
            for event in markets.events.values()
            if matches(query, event.version, is_closed(event), id=[event.id], tag_slug=event.tags)
            and event.volume >= float(query.get("volume_min", 0))
        ]
        if query.get("order") in ("volume", "volume24hr"):
            events.sort(key=lambda event: event.volume, reverse=query.get("ascending") == "false")
        return page(request, "events", events, event_json)


async def list_markets(markets, request):
    with markets.lock:
        found = [
            market
            for market in markets.by_id.values()
            if matches(
                request.query,
                market.version,
                market.closed,
                id=[market.id],
                condition_ids=[market.condition_id],
                clob_token_ids=market.tokens if market.version == "v1" else (),
                position_ids=market.tokens if market.version == "v2" else (),
            )
        ]
        return page(request, "markets", found, lambda m: market_json(m) | {"events": [heading(m.event)]})


def matches(query, version, closed, **values):
    """Unless asked, Gamma lists only what is open and on the first protocol."""
    return (
        version in query.getall("version", ["v1"])
        and closed == (query.get("closed") == "true")
        and all(set(query.getall(name)) & set(own) for name, own in values.items() if name in query)
    )


def page(request, name, items, render):
    if "offset" in request.query:
        return web.json_response({"error": "offset is not allowed"}, status=422)
    if "urllib" in request.headers.get("User-Agent", ""):
        return web.Response(status=403)
    start = int(request.query.get("after_cursor", "c0")[1:])
    end = start + min(int(request.query.get("limit", 20)), PAGE)
    more = {"next_cursor": f"c{end}"} if end < len(items) else {}
    return web.json_response({name: [render(item) for item in items[start:end]], **more})


def is_closed(event):
    return bool(event.markets) and all(market.closed for market in event.markets)


def group_json(event):
    key = "onchainEventId" if event.version == "v2" else "negRiskMarketID"
    return {"negRisk": bool(event.group), **({key: event.group} if event.group else {})}


def heading(event):
    return {"id": event.id, "slug": f"event-{event.id}", "title": event.title, **group_json(event)}


def event_json(event):
    """Only this listing has an event's tags."""
    return heading(event) | {
        "version": event.version,
        "active": True,
        "closed": is_closed(event),
        "volume": event.volume,
        "tags": [{"id": str(n), "slug": tag, "label": tag.title()} for n, tag in enumerate(event.tags, 1)],
        "markets": [market_json(market) for market in event.markets],
    }


def market_json(market):
    schedule = {"rate": float(market.fee_rate), "exponent": 1, "takerOnly": True, "rebateRate": 0.25}
    return {
        "id": market.id,
        "slug": f"market-{market.id}",
        "question": market.question,
        "description": market.rules,
        "conditionId": market.condition_id,
        "outcomes": '["Yes", "No"]',
        "outcomePrices": json.dumps([str(price) for price in market.payouts or ("0.5", "0.5")]),
        "active": True,
        "closed": market.closed,
        "archived": False,
        "enableOrderBook": True,
        "acceptingOrders": market.accepting,
        "orderPriceMinTickSize": float(market.tick),
        "orderMinSize": float(market.minimum),
        "feesEnabled": bool(market.fee_rate),
        "feeSchedule": schedule if market.fee_rate else None,
        "volumeNum": market.event.volume / len(market.event.markets),
        "liquidityNum": 25_000,
        "createdAt": "2026-01-05T09:00:00Z",
        "endDate": market.ends_at.isoformat(),
        **group_json(market.event),
        **protocol_json(market),
        **market.extra,
    }


def protocol_json(market):
    if market.version == "v2":
        status = "resolved" if market.closed else "active"
        return {"version": "v2", "positionIds": list(market.tokens), "resolutionStatus": status}
    # Most v1 markets also carry position ids, which have no book.
    decoy = v2_position(BINARY_MODULE, market.id)
    group = market.event.group
    return {
        "version": "v1",
        "clobTokenIds": json.dumps(market.tokens),
        "positionIds": [str(decoy), str(decoy + 1)],
        "questionID": f"{group[:-2]}{market.index:02x}" if group else market.condition_id,
        "umaResolutionStatus": "resolved" if market.closed else None,
    }
