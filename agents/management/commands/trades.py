from collections.abc import Callable, Iterator
from decimal import Decimal

from agents import reports
from agents.access import permissions
from agents.errors import DutchbookError, Refused
from agents.execution import attention, decisions, orders, statuses
from agents.execution.choices import COMPLETE, KEEP, UNWIND
from agents.management import base
from agents.management.arguments import amount, percentage
from agents.management.base import Options, argument, verb
from agents.management.output import printable
from agents.marketdata import addresses
from agents.models import Trade, TradeStatus
from agents.models.trades import UNFINISHED, TradeQuerySet
from agents.money import at_least, dollars, plain
from agents.strategy import manual_trades, resizing

ID = argument("id", type=int)
IDS = argument("ids", type=int, nargs="+", metavar="ID")
AGENT = argument("--agent", help="a name or an id")
REASON = argument("--reason", default="")


class Command(base.Command):
    help = "Look at the queue, and decide on its trades."

    @verb(
        "list",
        "Show the trades that have not finished.",
        argument("--all", action="store_true", help="finished ones too"),
        argument("--status", choices=TradeStatus.values),
        AGENT,
    )
    def list_(self, options: Options) -> None:
        trades = self._visible(options).select_related("agent", "decided_by")
        if options["status"] or not options["all"]:
            trades = trades.filter(status__in=[options["status"]] if options["status"] else UNFINISHED)
        if options["json"]:
            self.emit_json([reports.trade(trade) for trade in trades])
            return
        rows = (
            [t.pk, t.agent, t.kind, t.status, t.title, dollars(t.max_cost), at_least(_profit_of(t))]
            for t in trades
        )
        figures = ["Most cost", "Profit"]
        self.emit_table(["Id", "Agent", "Kind", "Status", "Title", *figures], rows, right=figures)

    @verb("show", "Show one trade: its terms, legs and history.", ID)
    def show(self, options: Options) -> None:
        trade = permissions.get_trade(self.actor(options), options["id"])
        if options["json"]:
            self.emit_json(reports.trade_in_full(trade))
            return
        self.stdout.write(printable("\n".join(_summary(trade))))
        questions = dict(trade.markets.values_list("venue_id", "question"))
        if legs := trade.basket.legs if trade.quote else trade.sale_legs:
            rows = (
                [questions[leg.market], leg.side, plain(leg.shares), plain(leg.limit), dollars(leg.cost)]
                for leg in legs
            )
            figures = ["Shares", "Limit", "Amount"]
            self.emit_table(["Market", "Side", *figures], rows, right=figures)
        for event in trade.events.order_by("pk"):
            self.stdout.write(printable(f"{event.created_at:%Y-%m-%d %H:%M:%S} UTC  {event}"))

    @verb(
        "queue",
        "Price a trade and queue it.",
        argument("addresses", nargs="*", metavar="ADDRESS", help="Polymarket addresses, slugs or market ids"),
        argument("--opportunity", type=int, metavar="ID"),
        argument("--close", type=int, metavar="POSITION"),
        argument("--percent", type=percentage, help="with --close: the part of each leg to sell"),
        argument("--roll", type=int, metavar="POSITION"),
        argument("--redeem", action="store_true", help="redeem all that has resolved"),
        argument("--again", type=int, metavar="TRADE", help="quote an expired trade again"),
        argument("--budget", type=amount, metavar="USD"),
        AGENT,
    )
    def queue(self, options: Options) -> None:
        ways = ("addresses", "opportunity", "close", "roll", "redeem", "again")
        if sum(bool(options[way]) for way in ways) != 1:
            raise Refused("Give addresses, or one of --opportunity, --close, --roll, --redeem and --again.")
        if options["budget"] and (options["close"] or options["roll"] or options["redeem"]):
            raise Refused("--budget is for an opening. To close part of a position, give --percent.")
        if options["percent"] is not None and not options["close"]:
            raise Refused("--percent goes with --close.")
        self._report(options, [self._queue(options)])

    @verb(
        "approve",
        "Approve pending trades.",
        argument("ids", type=int, nargs="*", metavar="ID"),
        argument("--all", action="store_true", help="every pending trade"),
        argument("--max-cost", type=amount, metavar="USD", help="solve again at this smaller size"),
        AGENT,
    )
    def approve(self, options: Options) -> None:
        actor = self.actor(options)
        if bool(options["ids"]) == options["all"]:
            raise Refused("Give the ids of the trades to approve, or --all.")
        if options["all"]:
            pending = self._visible(options).filter(status=TradeStatus.PENDING)
            options["ids"] = [trade.pk for trade in pending.in_running_order()]

        def approve(trade: Trade) -> Trade:
            smaller = options["max_cost"] and resizing.resize(actor, trade, options["max_cost"])
            return decisions.approve(actor, smaller or trade)

        self._each(options, approve)

    @verb("reject", "Reject pending trades. Their markets then cool down.", IDS, REASON)
    def reject(self, options: Options) -> None:
        self._each(options, lambda trade: decisions.reject(self.actor(options), trade, options["reason"]))

    @verb("cancel", "Withdraw trades that have not started.", IDS, REASON)
    def cancel(self, options: Options) -> None:
        self._each(options, lambda trade: decisions.cancel(self.actor(options), trade, options["reason"]))

    @verb("execute", "Hand approved trades to the orders worker now.", IDS)
    def execute_(self, options: Options) -> None:
        self._each(options, lambda trade: decisions.execute(self.actor(options), trade))

    @verb(
        "repair",
        "Decide on a trade that needs attention. `void` declares that its overdue orders will never fill.",
        ID,
        argument("choice", choices=[COMPLETE, UNWIND, KEEP, "void"]),
    )
    def repair(self, options: Options) -> None:
        actor = self.actor(options)
        trade = permissions.get_trade(actor, options["id"])
        if options["choice"] != "void":
            trade = attention.choose(actor, trade, options["choice"])
        elif overdue := list(orders.overdue().filter(trade=trade)):
            for order in overdue:
                orders.declare_void(actor, order)
        else:
            raise Refused(f"{trade} has no order that is overdue.")
        self._report(options, [trade])

    def _visible(self, options: Options) -> TradeQuerySet:
        actor = self.actor(options)
        agents = (
            [permissions.get_agent(actor, options["agent"])]
            if options["agent"]
            else permissions.visible_agents(actor)
        )
        return Trade.objects.filter(agent__in=agents).order_by("pk")

    def _queue(self, options: Options) -> Trade:
        actor, budget = self.actor(options), options["budget"]
        if options["close"]:
            return manual_trades.close(
                actor, permissions.get_position(actor, options["close"]), options["percent"]
            )
        if options["roll"]:
            return manual_trades.roll(actor, permissions.get_position(actor, options["roll"]))
        if options["again"]:
            return manual_trades.requote(actor, permissions.get_trade(actor, options["again"]), budget)
        agent = permissions.get_agent(actor, options["agent"])
        if options["redeem"]:
            return manual_trades.redeem(actor, agent)
        if options["opportunity"]:
            return manual_trades.open_opportunity(actor, agent, options["opportunity"], budget)
        return manual_trades.open_markets(
            actor, agent, addresses.markets_at(agent.feed, options["addresses"]), budget
        )

    def _each(self, options: Options, decide: Callable[[Trade], Trade]) -> None:
        """Act on each trade. A refusal does not stop the rest, but it does fail the command."""
        done, refusals = [], []
        for trade_id in options["ids"]:
            try:
                done.append(decide(permissions.get_trade(self.actor(options), trade_id)))
            except DutchbookError as error:
                refusals.append(str(error))
        self._report(options, done)
        if refusals:
            raise Refused(printable("\n".join(refusals)))

    def _report(self, options: Options, trades: list[Trade]) -> None:
        if options["json"]:
            self.emit_json([reports.trade(trade) for trade in trades])
        elif trades:
            self.stdout.write(printable("\n".join(map(statuses.describe, trades))))


def _summary(trade: Trade) -> Iterator[str]:
    agent = trade.agent
    yield f"{trade.kind.capitalize()}: {trade.title} ({agent.funds} funds, {agent.feed.prices_label})"
    yield statuses.describe(trade)
    yield trade.reason
    if trade.is_opening:
        yield f"It costs at most {dollars(trade.max_cost)}, for a sure {at_least(trade.min_profit)} or more."
        if edge := trade.edge:
            yield (
                f"Net edge {at_least(edge.net)}: {at_least(edge.worst_case_profit)} of profit, less "
                f"{dollars(edge.cost_of_cash)} for the locked cash, less {edge.failure_chance:.0%} of "
                f"{dollars(edge.leg_risk)} of leg risk."
            )
        yield from (f"Rests on: {relation.reason}" for relation in trade.basket.relations)
    elif trade.sale:
        yield f"It brings at least {at_least(trade.min_proceeds)}."
    if trade.status == TradeStatus.NEEDS_ATTENTION:
        for choice in attention.situation_of(trade).choices:
            yield f"Choice: {choice.name}, for a worst case of {at_least(choice.result)}."
            if choice.if_confirmed is not None:
                yield f"  If the venue confirms the failed fill after all: {at_least(choice.if_confirmed)}."


def _profit_of(trade: Trade) -> Decimal:
    """What a trade came to or, until it ends, what it is expected to."""
    return (trade.actual_profit or Decimal(0)) if trade.is_finished else trade.expected_profit
