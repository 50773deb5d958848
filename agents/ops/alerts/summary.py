"""How a person's agents stand, and what they did in the last day, in words."""

from datetime import timedelta
from zoneinfo import ZoneInfo

from django.contrib.auth.models import User
from django.db.models import Count, Q, Sum
from django.utils.translation import gettext as _

from agents.access import permissions
from agents.models import CASH, Account, Agent, AlertChannel, Posting, Topic, TradeStatus
from agents.money import ZERO, dollars
from agents.ops.alerts import text
from agents.platform import clock
from agents.portfolio import metrics
from agents.risk import halts

DAY = timedelta(days=1)


def is_due(channel: AlertChannel) -> bool:
    """Whether its owner's hour has come since the channel's last summary."""
    if not channel.hears(Topic.SUMMARY) or channel.summarised_at is None:
        return False
    now = clock.now().astimezone(ZoneInfo(channel.preferences.time_zone))
    hour = now.replace(hour=channel.preferences.summary_hour, minute=0, second=0, microsecond=0, fold=0)
    return channel.summarised_at < (hour if hour <= now else hour - DAY)


def for_person(user: User) -> text.Alert:
    paragraphs = [f"{status_of(agent)}\n{_last_day(agent)}" for agent in agents_of(user)]
    return text.Alert("Dutchbook: " + _("Your daily summary"), "\n\n".join(paragraphs) or no_agents())


def agents_of(user: User) -> list[Agent]:
    """The agents that the person may see, but for those that have stopped and hold nothing."""
    holding = Agent.objects.filter(positions__isnull=False, positions__closed_at=None).values("pk")
    in_use = ~Q(lifecycle=Agent.Lifecycle.STOPPED) | Q(pk__in=holding)
    return list(permissions.visible_agents(user).filter(in_use).order_by("funds", "name"))


def no_agents() -> str:
    return _("You have no agent at work.")


def status_of(agent: Agent) -> str:
    figures = metrics.of(agent)
    values = {
        "value": dollars(figures.portfolio_value),
        "cash": dollars(figures.free_cash),
        "profit": dollars(figures.total_profit),
        "positions": figures.open_positions,
        "pending": agent.trades.pending().count(),
        "stuck": agent.trades.filter(status=TradeStatus.NEEDS_ATTENTION).count(),
    }
    lines = [
        text.name_of(agent),
        f"{agent.get_lifecycle_display()} · {agent.get_mode_display()}",
        text.as_text(halts.why_not_opening(agent)),
        _("Value %(value)s · free cash %(cash)s · profit %(profit)s") % values,
        _("Positions: %(positions)d · waiting for approval: %(pending)d · needing attention: %(stuck)d")
        % values,
    ]
    return "\n".join(filter(None, lines))


def _last_day(agent: Agent) -> str:
    since = clock.now() - DAY
    ended = agent.trades.filter(finished_at__gte=since).aggregate(
        filled=Count("pk", filter=Q(status=TradeStatus.FILLED)),
        failed=Count("pk", filter=Q(status=TradeStatus.FAILED)),
    )
    booked = Posting.objects.filter(
        entry__agent=agent, entry__created_at__gte=since, account=Account.PROFIT, asset=CASH
    )
    realised = dollars(0 - (booked.aggregate(sum=Sum("amount"))["sum"] or ZERO))
    words = _("Last 24 hours: %(filled)d filled, %(failed)d failed, %(realised)s realised")
    return words % {**ended, "realised": realised}
