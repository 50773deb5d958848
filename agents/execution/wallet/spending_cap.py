"""The desk's own bound on purchases, for a wallet whose allowances the relayer will not let it bound.

Call everything here under the account's lock.
"""

from decimal import Decimal

from django.db.models import Max, QuerySet

from agents.models import Agent, Fill
from agents.money import ZERO, total
from agents.platform import locks


def renew(agent: Agent, amount: Decimal) -> None:
    """Let purchases from now on cost this much in all."""
    last = _purchases(agent).aggregate(last=Max("pk"))["last"] or 0
    locks.update(agent.wallet, spending_cap=amount, spending_after=last)


def left(agent: Agent) -> Decimal:
    """Like an allowance, the cap is used up by what is bought, fees included, and no sale restores it."""
    since = _purchases(agent).filter(pk__gt=agent.wallet.spending_after).exclude(status=Fill.Status.FAILED)
    spent = total(amount + fee for amount, fee in since.values_list("amount", "fee"))
    return max((agent.wallet.spending_cap or ZERO) - spent, ZERO)


def _purchases(agent: Agent) -> QuerySet[Fill]:
    return Fill.objects.filter(order__trade__agent=agent, order__is_buy=True)
