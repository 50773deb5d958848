"""A trade's card as a chat message: Telegram's HTML, in the active language and time zone."""

from collections.abc import Iterator
from decimal import Decimal
from html import escape

from django.utils import formats, timezone
from django.utils.translation import gettext as _

from agents.models import Trade
from agents.money import at_least, dollars, plain
from agents.ops import telegram
from agents.ops.alerts import text
from agents.panel.state import Verdict
from agents.research.cards import Card, CardLeg

# The rest of Telegram's limit is kept for what stands under the terms.
LONGEST_TERMS = telegram.LONGEST_MESSAGE - 1400
LONGEST_QUESTION = 400


def terms(card: Card) -> str:
    """What one version of a trade makes, costs and trades. Legs that do not fit are counted."""
    trade = card.trade
    title = text.as_text(trade.title if trade.is_opening else f"{trade.get_kind_display()} · {trade.title}")
    decider, *figures = _opening(card) if trade.is_opening else _ending(card)
    heading = f"<b>{escape(decider)}</b>\n<b>{escape(title)}</b>\n{escape(text.name_of(trade.agent))}"
    paragraphs = [heading, *filter(None, [escape("\n".join(figures))])]
    for shown, leg in enumerate(card.legs):
        paragraph = _leg(leg, is_buy=trade.is_opening)
        if telegram.length("\n\n".join([*paragraphs, paragraph])) > LONGEST_TERMS:
            paragraphs.append(escape(text.and_more(len(card.legs) - shown)))
            break
        paragraphs.append(paragraph)
    return "\n\n".join(paragraphs)


def before_deciding(card: Card) -> str:
    """The warnings on a pending trade, what approving it allows, and where its proof is."""
    trade = card.trade
    lines = [*(f"⚠ {warning}" for warning in _warnings(card)), *_approval(card)]
    if trade.expires_at:
        lines.append(_("Expires at %s.") % f"{timezone.localtime(trade.expires_at):%H:%M:%S %Z}")
    return escape("\n".join([*lines, text.address(f"/inbox/{trade.pk}/")]).strip())


def outcome(trade: Trade) -> str:
    """What has become of a trade that no longer waits."""
    profit = "" if trade.actual_profit is None else _("Profit: %s.") % at_least(trade.actual_profit)
    lines = filter(None, [text.as_text(trade.status_reason), profit, text.address(f"/inbox/{trade.pk}/")])
    return "\n".join([f"<b>{escape(trade.get_status_display())}</b>", *map(escape, lines)])


def _opening(card: Card) -> Iterator[str]:
    trade, returns_at = card.trade, card.basket.returns_at
    if trade.edge:
        yield _fact(_("Net edge"), at_least(trade.edge.net))
    yield _fact(_("Worst-case profit after fees"), at_least(trade.expected_profit))
    yield _fact(_("Cash needed"), dollars(card.basket.outlay))
    when = formats.date_format(timezone.localtime(returns_at), _("M j, Y")) if returns_at else _("Unknown")
    yield _fact(_("Comes back"), when)
    if trade.leg_risk is not None:
        yield _fact(_("If a leg fails"), _("Lose about %(loss)s") % {"loss": dollars(trade.leg_risk)})
    yield str(card.window)
    yield card.why_it_wins
    if card.rests_on:
        yield _("That rests on %(bases)s.") % {"bases": "; ".join(card.rests_on)}


def _ending(card: Card) -> Iterator[str]:
    trade = card.trade
    if trade.sale:
        yield _fact(_("Against holding, after fees"), at_least(trade.expected_profit))
        yield _fact(_("Selling brings"), at_least(trade.amount))
        yield _fact(_("Holding is worth"), at_least(card.worth_of_holding))
        if trade.part < 1:
            yield _("It sells %s of the position.") % f"{plain(round(trade.part * 100, 1))}%"
    else:
        yield _("Nothing is bought or sold")
    yield text.as_text(trade.reason)


def _leg(leg: CardLeg, *, is_buy: bool) -> str:
    question = escape(text.as_text(leg.market.question, LONGEST_QUESTION))
    values = {
        "shares": f"{leg.shares.normalize():,f}",
        "side": text.as_text(leg.label, 60),
        "price": _cents(leg.price),
    }
    order = (
        _("Buy %(shares)s %(side)s at %(price)s") if is_buy else _("Sell %(shares)s %(side)s at %(price)s")
    ) % values
    linked = f'<a href="{escape(leg.url)}">{question}</a>' if leg.url else question
    return f"{linked}\n{escape(' · '.join(filter(None, [order, leg.place])))}"


def _fact(label: str, value: str) -> str:
    return f"{label}: {value}"


def _cents(price: Decimal) -> str:
    return f"{plain(round(price * 100, 2))}¢"


def _warnings(card: Card) -> Iterator[str]:
    trade = card.trade
    if trade.opportunity and trade.opportunity.closed_at:
        yield _("Prices have moved since, so it will probably expire unsent.")
    if not trade.is_opening:
        return
    if card.is_too_good:
        yield _(
            "It returns far more than arbitrage pays. The usual cause is a wrong relation: read the rules."
        )
    if card.profit_if_cancelled is None:
        yield _fact(_("If it is cancelled"), _("The rules do not say"))
    elif card.basket.loses_if_cancelled:
        result = _("As bad as %(result)s") % {"result": at_least(card.profit_if_cancelled)}
        yield _fact(_("If it is cancelled"), result)
    verdicts: dict[str, str] = {
        "": _("The panel is comparing the rules."),
        Verdict.NOT_COMPARED: _("The panel found no term to compare."),
        Verdict.UNDECIDED: _("Read these rules yourself."),
    }
    if (panel := card.panel) and panel.verdict != Verdict.SOUND:
        yield verdicts.get(panel.verdict, _("The panel found rules that differ."))


def _approval(card: Card) -> Iterator[str]:
    trade = card.trade
    if trade.approvals_needed > 1 and card.approvers:
        names = text.as_text(", ".join(card.approvers), 100)
        yield _("Approved by %(names)s. It needs a second person.") % {"names": names}
    elif trade.approvals_needed > 1:
        yield _("At this size, two people must approve.")
    repair = dollars(trade.repair_allowance)
    if trade.is_opening:
        words = _(
            "Approving allows up to %(cost)s for at least %(least)s of profit, and %(repair)s for repairs."
        )
        yield words % {"cost": dollars(trade.max_cost), "least": at_least(trade.min_profit), "repair": repair}
    elif trade.sale:
        words = _("Approving sells for at least %(least)s, and allows %(repair)s for repairs.")
        yield words % {"least": at_least(trade.min_proceeds), "repair": repair}
