from dataclasses import dataclass
from decimal import ROUND_CEILING, Decimal

FEE_STEP = Decimal("0.00001")


@dataclass(frozen=True, slots=True)
class FeeSchedule:
    """What a taker pays in cash, on a buy and on a sale alike."""

    rate: Decimal = Decimal(0)
    exponent: Decimal = Decimal(1)

    def per_share(self, price: Decimal) -> Decimal:
        variance = price * (1 - price)
        if not variance:
            return Decimal(0)
        # A power is slow, even the first.
        return self.rate * (variance if self.exponent == 1 else variance**self.exponent)

    def fee(self, shares: Decimal, price: Decimal) -> Decimal:
        """The fee for one match. The venue does not say which way it rounds, so this rounds up."""
        return (shares * self.per_share(price)).quantize(FEE_STEP, ROUND_CEILING)


NO_FEES = FeeSchedule()
# For a market that charges fees and does not say how much.
HIGHEST_KNOWN_FEES = FeeSchedule(Decimal("0.07"))
