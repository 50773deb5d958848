"""Orders and trades as the CLOB writes them."""

from tests.exchange.markets import BUY, SELL

STRANGER = "0x" + "5e" * 20


def outcome(market, token):
    return ("Yes", "No")[market.tokens.index(token)]


def common(order):
    return {
        "market": order.market.condition_id,
        "asset_id": order.token,
        "outcome": outcome(order.market, order.token),
        "side": order.side,
        "price": f"{order.price:.4f}",
        "owner": order.owner.key,
        "maker_address": order.maker,
    }


def posted_json(order):
    shares, dollars = (sum(getattr(trade, name) for trade in order.trades) for name in ("shares", "dollars"))
    made, taken = (dollars, shares) if order.side == BUY else (shares, dollars)
    return {
        "success": True,
        "errorMsg": "",
        "orderID": order.id,
        "status": "unmatched" if order.status == "LIVE" else order.status.lower(),
        "makingAmount": str(made or ""),
        "takingAmount": str(taken or ""),
        "tradeIDs": [trade.id for trade in order.trades],
        "transactionsHashes": [],
    }


def order_json(order):
    return common(order) | {
        "id": order.id,
        "status": order.status,
        "order_type": "FAK",
        "original_size": f"{order.asks if order.side == BUY else order.gives:f}",
        "size_matched": str(sum(trade.shares for trade in order.trades)),
        "associate_trades": [trade.id for trade in order.trades],
        "created_at": order.created_at,
        "expiration": "0",
    }


def trade_json(trade, prefix="", nex=False):
    """Its price is the taker's limit. What was paid is in the makers' prices."""
    order = trade.order
    row = common(order) | {
        "id": trade.id,
        "taker_order_id": order.id,
        "trader_side": "TAKER",
        "size": str(trade.shares),
        "status": prefix + trade.status,
        "fee_rate_bps": "0",
        "bucket_index": order.trades.index(trade),
        "transaction_hash": trade.transaction,
        "maker_orders": [maker_json(order, price, shares) for price, shares in trade.matches],
        "match_time": str(order.created_at),
        "last_update": str(order.created_at),
    }
    if nex and trade.status != "CONFIRMED":
        row |= {
            "status": prefix + ("FAILED" if trade.status == "FAILED" else "MATCHED"),
            "transaction_hash": "",
        }
    for name in order.fate.blank:
        for part in row["maker_orders"] if name.startswith("maker.") else [row]:
            part[name.removeprefix("maker.")] = ""
    return row


def maker_json(order, price, shares):
    """Every maker quotes YES, so a taker of NO meets makers of the other token, on its own side."""
    yes = order.market.tokens[0]
    same_token = order.token == yes
    return {
        "order_id": "0x" + "5e" * 32,
        "owner": "another-api-key",
        "maker_address": STRANGER,
        "asset_id": yes,
        "outcome": "Yes",
        "side": SELL if (order.side == BUY) == same_token else BUY,
        "price": str(price if same_token else 1 - price),
        "matched_amount": str(shares),
        "fee_rate_bps": "",
    }
