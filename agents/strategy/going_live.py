"""The deliberate step from paper to real money."""

from decimal import Decimal

from django.contrib.auth.models import User
from django.db import transaction

from agents import messages
from agents.access import permissions
from agents.access.permissions import Role
from agents.errors import Refused
from agents.execution.wallet import funding
from agents.messages.wallets import Funding
from agents.models import Agent, StoredFeed, StoredWallet
from agents.platform import events
from agents.strategy import hiring
from agents.venues.polymarket import admission
from agents.venues.polymarket.endpoints import Endpoints

CONFIRMATION = "real money"


def go_live(
    actor: User,
    name: str,
    allocation: Decimal,
    confirmation: str,
    *,
    approval_amount: Decimal | None = None,
    without_alerts: bool = False,
) -> Agent:
    """Hire a live agent on the wallet that the settings name. Every trade of it waits for a person."""
    permissions.require(actor, Role.ADMIN, "go live")
    permissions.require_verified(actor, "go live")
    if confirmation.strip().lower() != CONFIRMATION:
        raise Refused(Funding.UNCONFIRMED(words=CONFIRMATION))
    funding.require_dollars(allocation, "The allocation")
    if approval_amount is not None:
        funding.require_dollars(approval_amount, "The approval amount")
    address = funding.configured_address()
    place = admission.require_allowed(Endpoints.from_settings())
    with transaction.atomic():
        agent = hiring.hire(
            actor,
            name,
            StoredFeed.Kind.POLYMARKET,
            funds=Agent.Funds.LIVE,
            capital=allocation,
            without_alerts=without_alerts,
            mode=Agent.Mode.OVERSIGHT,
        )
        funding.claim(agent, address)
        if approval_amount:
            StoredWallet.objects.filter(agent=agent).update(approval_amount=approval_amount)
        message: str = Funding.WENT_LIVE(
            actor=actor, agent=agent, allocation=allocation, address=address, place=place
        )
        if not hiring.has_working_alerts():
            message = messages.join(message, Funding.WITHOUT_ALERTS())
        events.record(agent, "agent.live", message, level=events.Level.WARNING, actor=actor)
    return Agent.objects.select_related("feed").get(pk=agent.pk)
