"""What the demo's crowd believes at a moment, and the orders that it rests. Prices are in cents."""

import math
from datetime import datetime
from decimal import Decimal
from itertools import cycle, islice
from random import Random
from typing import NamedTuple

from agents.markets.fees import FeeSchedule
from agents.venues.demo.contest import Contest, Episode

DEPTH = 5
# Makers keep at least this far from the fair price, so ordinary books never hold an arbitrage.
MARGIN_CENTS = 0.2
HIGHEST_BID = 97
# Seconds to a radian, and strength, of each swing of opinion.
MOODS = ((23, 0.04), (170, 0.08), (2900, 0.15))
# How many times likelier the true ending has come to look by the end, as a power of e.
FINAL_CONVICTION = 4


class Quote(NamedTuple):
    """A market's (price, shares) levels for YES, best first."""

    chance: float
    bids: list[tuple[int, int]]
    asks: list[tuple[int, int]]


def quotes(contest: Contest, label: str, moment: datetime) -> dict[int, Quote]:
    """A quote for each question that trades, by its position."""
    episode = contest.episode(moment)
    if episode:
        moment = episode.starts_at
    chances = _chances(contest, Random(label), moment)
    random = Random(f"{label}/{moment.timestamp()}")
    results = contest.results(moment)
    book = {
        position: _fair_quote(chances[position], random)
        for position, question in enumerate(contest.questions)
        if results[position] is None and not question.placeholder
    }
    if episode:
        for position, bid in _eager_bids(episode, book, contest.fees).items():
            book[position] = _overbid(book[position], bid, episode.shares)
    return book


def _chances(contest: Contest, random: Random, moment: datetime) -> list[float]:
    weights = {ending: contest.odds[ending] for ending in contest.possible(moment)}
    seconds = moment.timestamp()
    for question in contest.questions:
        mood = math.exp(
            sum(size * math.sin(seconds / pace + random.uniform(0, math.tau)) for pace, size in MOODS)
        )
        for ending in question.wins & weights.keys():
            weights[ending] *= mood
    heat = (moment - contest.heats_at) / (contest.decided_at - contest.heats_at)
    weights[contest.ending] *= math.exp(FINAL_CONVICTION * min(max(heat, 0), 1))
    total = sum(weights.values())
    return [sum(weights.get(ending, 0) for ending in question.wins) / total for question in contest.questions]


def _fair_quote(chance: float, random: Random) -> Quote:
    def levels(best: int, step: int) -> list[tuple[int, int]]:
        prices = (best + step * depth for depth in range(DEPTH))
        return [
            (price, random.randint(150, 700) * (1 + abs(price - best))) for price in prices if 0 < price < 100
        ]

    bid, ask = math.floor(chance * 100 - MARGIN_CENTS), math.ceil(chance * 100 + MARGIN_CENTS)
    return Quote(chance, levels(bid, -1), levels(ask, 1))


def _eager_bids(episode: Episode, book: dict[int, Quote], fees: FeeSchedule) -> dict[int, int]:
    """Raise the bids a cent at a time, in turn, until selling to them all earns the episode's edge."""

    def fee(cents: int) -> Decimal:
        return fees.per_share(Decimal(cents) / 100) * 100

    owed = Decimal(100)
    if episode.cover is not None:
        cover = book[episode.cover].asks[0][0]
        owed = cover + fee(cover)
    bids = {position: max(math.floor(book[position].chance * 100), 1) for position in episode.overbid}
    for position in islice(cycle(bids), HIGHEST_BID * len(bids)):
        if sum(bid - fee(bid) for bid in bids.values()) - owed >= episode.edge_cents:
            break
        bids[position] = min(bids[position] + 1, HIGHEST_BID)
    return bids


def _overbid(quote: Quote, bid: int, shares: int) -> Quote:
    bids = [(bid, shares), *(level for level in quote.bids if level[0] < bid)]
    asks = [(price, size) for price, (_, size) in zip(range(bid + 1, 100), quote.asks, strict=False)]
    return Quote(bid / 100, bids, asks)
