"""The contract calls that redeem, merge and convert shares."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from decimal import Decimal

from agents.markets.market import Market, Side
from agents.venues.exits import Exit, Exits
from agents.venues.polymarket import calls
from agents.venues.polymarket.calls import call, raw
from agents.venues.polymarket.chain import Chain
from agents.venues.polymarket.contracts import NEG_RISK_ADAPTER


class ChainExits(Exits):
    def __init__(self, chain: Chain) -> None:
        self.chain = chain

    def redemption(
        self, market: Market, held: Mapping[str, Decimal], payouts: tuple[Decimal, Decimal]
    ) -> Exit:
        """Plan a redemption: of both outcomes at once in the first protocol, and singly in the second."""
        if market.version == "v2":
            token, shares = next(iter(held.items()))
            held, transaction = {token: shares}, calls.redeem(token, shares)
        else:
            transaction = calls.redeem_all(market)
        return replace(super().redemption(market, held, payouts), calls=(transaction,))

    def merger(self, market: Market, shares: Decimal) -> Exit:
        return replace(super().merger(market, shares), calls=(calls.merge(market, shares),))

    def conversion(self, markets: Sequence[Market], others: Sequence[Market], shares: Decimal) -> Exit:
        """Plan a conversion. The chain names the other questions, as the listing omits placeholders."""
        if markets[0].version == "v2":
            return _conversion_v2(markets[0], shares)
        group = markets[0].neg_risk_group
        count, fee = self.chain.read(
            [
                (call(NEG_RISK_ADAPTER, f"{name}(bytes32)", raw(group)), "uint256")
                for name in ("getQuestionCount", "getFeeBips")
            ]
        )
        questions = [(int(group, 16) | index).to_bytes(32) for index in range(count)]
        yes_tokens = self.chain.read(
            [
                (call(NEG_RISK_ADAPTER, "getPositionId(bytes32,bool)", each, True), "uint256")
                for each in questions
            ]
        )
        # The chain's own numbering decides which questions these are, not the listing's.
        numbers = {str(token): index for index, token in enumerate(yes_tokens)}
        chosen = [numbers.pop(token) for market in markets if (token := market.token(Side.YES)) in numbers]
        obstacle = "This event charges for converting." if fee else ""
        if len(chosen) < len(markets):
            obstacle = "The chain does not list these markets in one event."
        plan = super().conversion(markets, (), shares)
        convert, given = calls.convert_many(group, chosen, shares), dict.fromkeys(numbers, shares)
        return replace(plan, shares=plan.shares | given, calls=(convert,), obstacle=obstacle)


def _conversion_v2(market: Market, shares: Decimal) -> Exit:
    """Plan a conversion under the second protocol.

    It pays nothing itself: the YES shares that it gives are then merged with the remaining NO.
    """
    no = int(market.token(Side.NO))
    event, listed = no >> 24 << 24, no >> 104 & 0xFFFF
    # After the listed questions comes one more, which wins if they all lose.
    others = {str(event | index << 8): shares for index in range(listed + 1) if index != no >> 8 & 0xFFFF}
    return Exit("convert", {str(no): -shares} | others, Decimal(0), (calls.convert_one(str(no), shares),))
