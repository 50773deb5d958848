from argparse import ArgumentTypeError
from collections.abc import Sequence
from decimal import Decimal
from functools import partial
from itertools import filterfalse
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from agents.arbitrage.basket import Basket, Leg
from agents.arbitrage.scan import scan
from agents.arbitrage.sections import SCAN_LIMIT
from agents.arbitrage.worlds import ruled_out
from agents.management import base
from agents.management.output import printable
from agents.management.progress import Progress
from agents.management.recordings import add_path, counted, loading, report_skipped
from agents.markets.files import read_documents
from agents.markets.market import Market, Outcome
from agents.markets.numbers import NumberError, number
from agents.markets.recording import Recording, read_recording, require_books
from agents.money import at_least, dollars, total
from agents.relations.discovery import discover
from agents.relations.files import read_relations, relation_to_json
from agents.relations.groups import groups_of
from agents.relations.relation import Relation

REASONS_SHOWN = 3


def budget(text: str) -> Decimal:
    try:
        return number(text.strip().removeprefix("$"), "the amount")
    except NumberError as error:
        raise ArgumentTypeError(f"{error}. Write dollars like 500 or 1250.50.") from None


class Command(base.Command):
    help = "Find each group's best basket in a recording, where it guarantees a cent or more."
    needs_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        add_path(parser)
        parser.add_argument("--relations", metavar="FILE", type=Path, help="use these, and discover none")
        parser.add_argument("--budget", metavar="USD", type=budget, help="the most to spend, fees included")

    def handle(self, *args: Any, **options: Any) -> None:
        path, file = options["path"], options["relations"]
        require_books(path)
        if file:
            read_documents(file)  # A broken file is refused before the long read, not after.

        progress = Progress(self.stderr)
        with loading(progress):
            recording = read_recording(path, lambda part: progress.show(f"Reading {part.name}"))
        report_skipped(progress, recording.skipped)
        if not recording.books:
            progress.note("No book in the recording belongs to any of its markets.")
        with progress.stage("relate", f"Relating {counted(len(recording.markets), 'market')}"):
            relations = _given_relations(file, recording) if file else discover(recording.markets.values())
        with progress.stage("scan", "Scanning"):
            baskets = scan(
                recording.markets,
                recording.books,
                relations,
                now=recording.at,
                budget=options["budget"],
                progress=partial(progress.count, "Scanning groups"),
            )

        for group in filterfalse(SCAN_LIMIT.allows, groups_of(relations)):
            progress.note(
                f"The group of market {group.markets[0]} has over {SCAN_LIMIT.outcomes:,} outcomes. "
                "Only the part where prices are furthest out was searched."
            )
        for basket in baskets:
            if impossible := sorted(ruled_out(basket.relations)):
                progress.note(_not_sure(impossible[0], recording))
        if options["json"]:
            self.emit_json(
                {
                    "baskets": [_basket_json(basket, recording) for basket in baskets],
                    "seconds": progress.seconds,
                    "at": recording.at,
                    "markets": len(recording.markets),
                    "books": len(recording.books),
                    "skipped": len(recording.skipped),
                }
            )
        else:
            for rank, basket in enumerate(baskets, start=1):
                self._print_basket(rank, basket, recording)
            self._print_summary(baskets, recording, relations)

    def _print_basket(self, rank: int, basket: Basket, recording: Recording) -> None:
        self.emit_table(
            ["Market", "Question", "Buy", "Shares", "Limit", "Cost", "Fee"],
            [_leg_row(leg, recording.markets[leg.market]) for leg in basket.legs],
            title=f"{rank}. {_event_name(basket, recording)}",
            right=["Shares", "Limit", "Cost", "Fee"],
        )
        self.stdout.write(f"Pays at least {at_least(basket.worst_payout)} for {dollars(basket.outlay)}.")
        reasons = list(dict.fromkeys(relation.reason for relation in basket.relations if relation.reason))
        for reason in reasons[:REASONS_SHOWN]:
            self.stdout.write(f"Why: {printable(reason)}")
        if len(reasons) > REASONS_SHOWN:
            self.stdout.write(f"And {counted(len(reasons) - REASONS_SHOWN, 'more reason')}: see --json.")
        if basket.cancelled_payout is not None and basket.loses_if_cancelled:
            self.stdout.write(
                f"Warning: if the event is cancelled, it may pay only {dollars(basket.cancelled_payout)}."
            )
        if any(recording.books[market].crossed for market in basket.markets):
            self.stdout.write("Warning: YES and NO together cost under $1. The books are probably stale.")
        self.stdout.write("")

    def _print_summary(
        self, baskets: Sequence[Basket], recording: Recording, relations: Sequence[Relation]
    ) -> None:
        if baskets:
            self.emit_table(
                ["#", "Event", "Outlay", "Sure profit", "Return", "A year", "Cash back"],
                [_summary_row(rank, basket, recording) for rank, basket in enumerate(baskets, start=1)],
                right=["#", "Outlay", "Sure profit", "Return", "A year"],
            )
            profit = total(basket.worst_case_profit for basket in baskets)
            outlay = total(basket.outlay for basket in baskets)
            self.stdout.write(
                f"\n{counted(len(baskets), 'basket')}: at least {at_least(profit)} on {dollars(outlay)}."
            )
        else:
            self.stdout.write("No arbitrage: no basket guarantees a cent after fees.")
        priced = sum(recording.markets[market].tradable for market in recording.books)
        trusted = sum(relation.trusted for relation in relations)
        self.stdout.write(
            f"Scanned {counted(len(recording.markets), 'market')} ({priced:,} open with a book) and "
            f"{counted(trusted, 'trusted relation')}, as of {recording.at:%Y-%m-%d %H:%M} UTC."
        )
        if recording.skipped:
            self.stdout.write(f"Skipped as malformed: {len(recording.skipped):,}.")


def _given_relations(file: Path, recording: Recording) -> list[Relation]:
    """Read the relations file, leaving out those on markets that were skipped as malformed."""
    lost = {entry.market for entry in recording.skipped} - recording.markets.keys()
    relations = read_relations(file, recording.markets.keys() | lost)
    return [relation for relation in relations if lost.isdisjoint(relation.markets)]


def _not_sure(impossible: Outcome, recording: Recording) -> str:
    market = recording.markets[impossible.market]
    return (
        f"Warning: a basket rests on relations which make it impossible that market {market.id} "
        f'("{market.question}") resolves {market.label(impossible.side)}. '
        "One of them is probably wrong, and a desk would refuse to trust them."
    )


def _basket_json(basket: Basket, recording: Recording) -> dict[str, object]:
    return {
        "legs": [
            {
                "market": leg.market,
                "side": leg.side,
                "shares": leg.shares,
                "limit": leg.limit,
                "cost": leg.cost,
                "fee": leg.fee,
                "question": recording.markets[leg.market].question,
            }
            for leg in basket.legs
        ],
        "cost": basket.cost,
        "fees": basket.fees,
        "worst_case_profit": basket.worst_case_profit,
        "events": list(dict.fromkeys(recording.markets[market].event.slug for market in basket.markets)),
        "returns_at": basket.returns_at,
        "annualised_return": round(basket.annualised_return(recording.at), 4),
        "cancelled_payout": basket.cancelled_payout,
        "proof": [
            {"winners": [str(winner) for winner in scenario.winners], "payout": scenario.payout}
            for scenario in basket.scenarios
        ],
        "relations": [relation_to_json(relation) for relation in basket.relations],
    }


def _leg_row(leg: Leg, market: Market) -> list[str]:
    side = leg.side.upper()
    label = market.label(leg.side)
    buy = side if label.upper() == side else f"{side} ({label})"
    return [
        leg.market,
        market.question,
        buy,
        f"{leg.shares:,.2f}",
        f"{leg.limit:f}",
        dollars(leg.cost),
        dollars(leg.fee),
    ]


def _summary_row(rank: int, basket: Basket, recording: Recording) -> list[object]:
    return [
        rank,
        _event_name(basket, recording),
        dollars(basket.outlay),
        at_least(basket.worst_case_profit),
        f"{basket.rate_of_return:.2%}",
        f"{basket.annualised_return(recording.at):,.0%}",
        basket.returns_at.date() if basket.returns_at else "unknown",
    ]


def _event_name(basket: Basket, recording: Recording) -> str:
    first, *others = dict.fromkeys(recording.markets[market].event for market in basket.markets)
    name = first.title or first.slug or first.id
    return f"{name} (and {counted(len(others), 'more event')})" if others else name
