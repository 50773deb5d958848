"""The share of brief windows that a live AUTO agent fills, and how soon its first order reaches the exchange.

Windows open at random among the traded events, singly and in bursts, while other books change. Times are by
the wall clock, less the round trip. Use an idle machine.
"""

import argparse
import math
import random
import time
from functools import partial
from typing import NamedTuple

import httpx

from benchmarks.desk.default_install import DefaultInstall, default_install
from benchmarks.desk.whole_venue.process import WholeVenue, Window, whole_venue
from benchmarks.measuring import Report, percentile
from tests.running_desk import wait_for

BURST = 20
PENDING = "SELECT id FROM agents_trade WHERE status = 'pending' AND kind = 'open'"
# In seconds: between single windows, and for a desk to finish with one kind before the next.
APART = (0.5, 1.5)
REST = 5
# A release that does not watch a window's markets shows no card for it.
CARD_PATIENCE = 5
WIDE_TRIALS, LONG_ROUND_TRIP_MS = 5, 100
TARGET_SHARE, TARGET_MS, TARGET_APPROVAL_MS, TARGET_ROUND_TRIPS = 0.95, 30, 50, 2


class Trials(NamedTuple):
    singles: list[Window]
    bursts: list[Window]
    # Single windows again, with no delay between the desk and the venue.
    undelayed: list[Window]
    # With ten legs, at the long round trip.
    wide: list[Window]
    # Each with the time at which its approval was sent, again with no delay.
    approved: list[tuple[Window, float]]


def plant(venue: WholeVenue, times: int, together: int, seconds: float, wide: bool = False) -> list[Window]:
    chance = random.Random(1)
    for _ in range(times):
        venue.plant(together, seconds, wide)
        time.sleep(chance.uniform(*APART) + (seconds + REST if together > 1 else 0))
    time.sleep(seconds + REST)
    return venue.windows()


def approve(venue: WholeVenue, desk: DefaultInstall, times: int) -> list[tuple[Window, float]]:
    """Approve each window's card through the API, a moment after it has appeared."""
    desk.command("agents", "mode", "live", "oversight")
    token = desk.json("users", "token", desk.username, "--scope", "live")["token"]
    chance, sent_at = random.Random(1), []
    with httpx.Client(base_url=f"{desk.url}/api/v1", headers={"Authorization": f"Bearer {token}"}) as api:
        for _ in range(times):
            [title] = venue.plant(1, 600)
            try:
                [(trade,)] = wait_for(
                    partial(desk.rows, f"{PENDING} AND title = '{title}'"), "a card", CARD_PATIENCE
                )
            except AssertionError:
                sent_at.append(math.inf)
                continue
            time.sleep(chance.uniform(*APART) / 2)
            sent_at.append(time.time())
            api.post(f"/trades/{trade}/approve/", json={}).raise_for_status()
            time.sleep(chance.uniform(*APART) / 2)
    time.sleep(REST)
    return list(zip(venue.windows(), sent_at, strict=True))


def run(options: argparse.Namespace, release: str) -> Trials:
    """Each desk gets a venue of its own, with the same windows. The first only warms it up."""
    races = 1 + 2 * options.singles + BURST * options.bursts + options.approvals
    with whole_venue(options.markets, races, WIDE_TRIALS) as venue, default_install(venue, release) as desk:
        desk.go_live()
        desk.await_books()
        venue.set_load(changes_a_second=options.changes, round_trip=options.round_trip / 1000)
        plant(venue, 1, 1, options.seconds)
        singles = plant(venue, options.singles, 1, options.seconds)
        bursts = plant(venue, options.bursts, BURST, options.seconds)
        venue.set_load(changes_a_second=options.changes, round_trip=0)
        undelayed = plant(venue, options.singles, 1, options.seconds)
        venue.set_load(changes_a_second=options.changes, round_trip=LONG_ROUND_TRIP_MS / 1000)
        wide = plant(venue, WIDE_TRIALS, 1, options.seconds, wide=True)
        venue.set_load(changes_a_second=options.changes, round_trip=0)
        return Trials(singles, bursts, undelayed, wide, approve(venue, desk, options.approvals))


def judge(report: Report, name: str, trials: Trials, round_trip: float, *, has_targets: bool) -> None:
    def show(measure: str, result: str, target: str = "", met: bool = True) -> None:
        if target and has_targets:
            report.check(f"{name}: {measure}", result, target=target, met=met)
        else:
            report.note(f"{name}: {measure}", result)

    def filled(windows: list[Window]) -> str:
        return f"{sum(window.filled for window in windows)} of {len(windows)}"

    both = trials.singles + trials.bursts
    share = sum(window.filled for window in both) / len(both)
    result = f"{share:.0%}: {filled(trials.singles)} singly, {filled(trials.bursts)} in bursts"
    show("filled", result, f"{TARGET_SHARE:.0%}", share >= TARGET_SHARE)
    for kind, windows, delay, target in (
        ("singly", trials.singles, round_trip, f"p95 {TARGET_MS} ms"),
        ("singly, with no round trip", trials.undelayed, 0, f"p95 {TARGET_MS} ms"),
        ("in bursts", trials.bursts, round_trip, ""),
    ):
        times = [1000 * (at - each.opened_at) - delay for each in windows if (at := each.first_order_at)]
        if times:
            median, p95 = percentile(times, 0.5), percentile(times, 0.95)
            result = f"median {median:.1f}, p95 {p95:.1f} ms, in {len(times)} of {len(windows)}"
            show(f"book to first order, {kind}", result, target, p95 <= TARGET_MS)
        elif windows:
            show(f"book to first order, {kind}", "no orders", target, False)
    sent = [(window, at) for window, at in trials.approved if at < math.inf]
    if times := [1000 * (each.first_order_at - at) for each, at in sent if each.first_order_at]:
        median, p95 = percentile(times, 0.5), percentile(times, 0.95)
        result = f"median {median:.1f}, p95 {p95:.1f} ms, in {len(times)} of {len(trials.approved)}"
        show("approval to first order", result, f"p95 {TARGET_APPROVAL_MS} ms", p95 <= TARGET_APPROVAL_MS)
    spans = [
        1000 * (max(at.values()) - min(at.values())) for at in (w.ordered_at for w in trials.wide if w.filled)
    ]
    trips = max(spans, default=math.inf) / LONG_ROUND_TRIP_MS
    result = f"at most {trips:.1f} round trips, in {filled(trials.wide)}" if spans else "none filled"
    show("first to last leg of ten", result, str(TARGET_ROUND_TRIPS), trips <= TARGET_ROUND_TRIPS)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    parser.add_argument("--markets", type=int, default=120_000, help="listed")
    parser.add_argument("--changes", type=int, default=1_000, help="to other books, each second")
    parser.add_argument("--round-trip", type=float, default=30, help="in milliseconds")
    parser.add_argument("--seconds", type=float, default=3, help="that a window lasts")
    parser.add_argument("--singles", type=int, default=40, help="windows that open alone")
    parser.add_argument("--bursts", type=int, default=1, help=f"of {BURST} windows each")
    parser.add_argument("--approvals", type=int, default=40, help="windows that wait for a person")
    parser.add_argument("--beside", metavar="COMMIT", help="another release to run, such as 61369b9")
    options = parser.parse_args()
    report = Report(f"Windows of {options.seconds:g} s among {options.markets:,} markets")
    judge(report, "This checkout", run(options, ""), options.round_trip, has_targets=True)
    if options.beside:
        judge(report, options.beside, run(options, options.beside), options.round_trip, has_targets=False)
    report.finish()


if __name__ == "__main__":
    main()
