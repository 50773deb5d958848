"""Why the CLOB refuses an order whose signature is good."""

from decimal import Decimal

from tests.exchange.accounts import millionths, spenders_of
from tests.exchange.markets import BUY

FINEST_TICK = Decimal("0.0001")


def refusal(order, account, engine):
    market, buying = order.market, order.side == BUY
    shares = order.asks if buying else order.gives
    if not market.accepting:
        return "the market is not yet ready to process new orders"
    if order.gives % Decimal("0.01") or (buying and order.asks % Decimal("0.0001")):
        return "invalid amounts, the maker amount supports a max accuracy of 2 decimals, taker amount of 4"
    price = round(order.price / market.tick) * market.tick
    if abs(order.price - price) >= FINEST_TICK or not market.tick <= price <= 1 - market.tick:
        return f"order {order.id} is invalid. Price breaks minimum tick size rule: {market.tick}"
    if shares < market.minimum:
        return f"order {order.id} is invalid. Size ({shares}) lower than the minimum: {market.minimum}"
    if buying and order.gives < 1:
        return f"invalid amount for a marketable BUY order (${order.gives}), min size: $1"
    return "" if is_covered(order, account, engine) else "not enough balance / allowance"


def is_covered(order, account, engine):
    spenders = spenders_of(order.market)
    if order.side == BUY:
        needed = millionths(order.gives * (1 + order.market.fee_rate * (1 - order.price)))
        needed += engine.promised(order.maker)
        return needed <= min(account.cash, *(account.allowances[spender] for spender in spenders))
    held = min(account.shares[order.token], account.shares_seen[order.token])
    needed = millionths(order.gives) + engine.promised(order.maker, order.token)
    return needed <= held and account.operators.issuperset(spenders)
