"""A rule's fields and values, as a page names them."""

from decimal import Decimal
from typing import Any

from django.utils.translation import gettext, ngettext
from django.utils.translation import gettext_lazy as _

from agents.models import Rule
from agents.money import plain
from agents.relations.relation import Basis
from agents.risk.rule_text import PERCENTAGES
from dashboard.templatetags.figures import money

# Each group's heading, and its fields' labels.
GROUPS = (
    (
        _("Limits"),
        {
            "max_trade": _("Largest trade"),
            "max_portfolio_share": _("Largest trade, as a share of the portfolio"),
            "max_event_exposure": _("Most in one event"),
            "max_exposure": _("Most invested in all"),
            "max_daily_loss": _("Daily loss that stops openings"),
            "cash_reserve": _("Cash that stays free"),
            "trades_per_cycle": _("Proposals in one cycle"),
        },
    ),
    (
        _("Thresholds"),
        {
            "decision": _("When to trade"),
            "min_profit": _("Least profit"),
            "min_return": _("Least return"),
            "min_annualised_return": _("Least return a year"),
            "cost_of_cash": _("Cost of cash a year"),
            "min_liquidity": _("Least liquidity of a market"),
            "min_volume": _("Least volume of a market"),
            "max_lock_up_days": _("Longest wait for the cash"),
            "allowed_bases": _("Relations to trade on"),
        },
    ),
    (
        _("Approval and repair"),
        {
            "approval_amount": _("Cost above which a person approves"),
            "max_auto_return": _("Return above which a person approves"),
            "two_person_amount": _("Cost above which two people approve"),
            "profit_floor": _("Part of the quoted profit that must remain"),
            "repair_allowance": _("Repair allowance"),
        },
    ),
    (
        _("Timing"),
        {
            "proposal_minutes": _("A proposal expires after"),
            "position_days": _("A position rolls after"),
            "cool_down_minutes": _("Cool-down after a rejection or failure"),
            "trade_in_play": _("Trade games that have started"),
            "trade_near_end": _("Trade markets that are about to end"),
        },
    ),
)
LABELS = {name: label for _heading, labels in GROUPS for name, label in labels.items()}
BASES = {
    Basis.VENUE: _("Venue"),
    Basis.STRUCTURE: _("Rules"),
    Basis.MODEL: _("Model"),
    Basis.PERSON: _("Person"),
}
DECISIONS = {
    Rule.Decision.ALWAYS: _("Whatever the thresholds"),
    Rule.Decision.RULES: _("If every threshold passes"),
    Rule.Decision.WATCH: _("Watch only"),
    Rule.Decision.NEVER: _("Never, and close what is held"),
}


def worded(name: str, value: Any) -> str:
    if value is None:
        return gettext("Not set")
    if name == "decision":
        return str(DECISIONS[value])
    if name == "allowed_bases":
        allowed = [str(label) for basis, label in BASES.items() if basis in value.split()]
        return gettext("All") if len(allowed) == len(Basis) else ", ".join(allowed)
    if isinstance(value, bool):
        return gettext("Yes") if value else gettext("No")
    if isinstance(value, Decimal):
        if name in PERCENTAGES:
            return f"{plain(value)}%"
        return money(value).removesuffix(".00") if value == round(value, 2) else f"${plain(value)}"
    if name.endswith("_days"):
        return ngettext("%(count)s day", "%(count)s days", value) % {"count": value}
    return gettext("%s min") % value if name.endswith("_minutes") else str(value)
