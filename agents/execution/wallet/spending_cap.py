"""The desk's own bound on purchases, for a wallet whose allowances the relayer will not let it bound.

Call everything here under the account's lock.
"""

from decimal import Decimal

from django.db.models import Max

from agents.models import Agent, Fill
from agents.money import ZERO, total
from agents.platform import locks


def renew(agent: Agent, amount: Decimal) -> None:
    """Let purchases from now on cost this much in all."""
    last = Fill.objects.bought_by(agent).aggregate(last=Max("pk"))["last"] or 0
    locks.update(agent.wallet, spending_cap=amount, spending_after=last)


def left(agent: Agent) -> Decimal:
    """What is left of the cap. Purchases use it up, fees included, and no sale restores it."""
    since = (
        Fill.objects.bought_by(agent)
        .filter(pk__gt=agent.wallet.spending_after)
        .exclude(status=Fill.Status.FAILED)
    )
    spent = total(amount + fee for amount, fee in since.values_list("amount", "fee"))
    return max((agent.wallet.spending_cap or ZERO) - spent, ZERO)
