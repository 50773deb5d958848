"""The demo's contests in the JSON of Gamma and the CLOB."""

import hashlib
import json
from dataclasses import dataclass
from datetime import UTC, datetime

from agents.venues.demo.contest import Contest, Heading, Question
from agents.venues.demo.names import slug
from agents.venues.demo.quotes import Quote
from agents.venues.demo.schedule import Key

JsonObject = dict[str, object]

DISCLAIMER = "These markets are simulated."
# Bits 40 to 103 of a token id are all zero under protocol v2, and under no other.
V2_MASK = ~((2**64 - 1) << 40)


@dataclass(frozen=True, slots=True)
class ListedContest:
    key: Key
    label: str
    listed_at: datetime
    contest: Contest

    def events(self, moment: datetime, quotes: dict[int, Quote]) -> list[JsonObject]:
        """As in a reply from Gamma's `/events`."""
        results = self.contest.results(moment)
        positions: dict[Heading, list[int]] = {}
        for position, question in enumerate(self.contest.questions):
            positions.setdefault(question.heading, []).append(position)
        return [
            {
                "id": f"9{self.key.market_id(members[0])}",
                "slug": heading.slug,
                "title": heading.title,
                "description": DISCLAIMER,
                "tags": [{"slug": tag, "label": tag.title()} for tag in (heading.tag, "simulated")],
                "active": True,
                "closed": all(results[position] is not None for position in members),
                "enableNegRisk": heading.neg_risk,
                "negRiskAugmented": heading.augmented,
                **self._neg_risk(heading),
                "markets": [self._market(n, results[n], quotes.get(n)) for n in members],
            }
            for heading, members in positions.items()
        ]

    def book(self, position: int, quote: Quote, moment: datetime, slot: int = 0) -> JsonObject:
        """One token's entry in a reply from `POST /books`, where the best level comes last."""
        bids, asks = quote.bids, quote.asks
        if slot:
            bids, asks = ([(100 - price, size) for price, size in side] for side in (asks, bids))
        return {
            "market": self._hash("condition", position),
            "asset_id": self._token(position, slot),
            "timestamp": str(int(moment.timestamp() * 1000)),
            "bids": [{"price": str(price / 100), "size": str(size)} for price, size in reversed(bids)],
            "asks": [{"price": str(price / 100), "size": str(size)} for price, size in reversed(asks)],
            "min_order_size": "5",
            "tick_size": "0.01",
            "neg_risk": self.contest.questions[position].heading.neg_risk,
        }

    def _market(self, position: int, result: bool | None, quote: Quote | None) -> JsonObject:
        question = self.contest.questions[position]
        fees = self.contest.fees
        schedule = {"rate": float(fees.rate), "exponent": 1, "takerOnly": True}
        liquidity = 4_000 + int(self._hash("liquidity", position), 16) % 60_000
        return {
            "id": self.key.market_id(position),
            "question": question.text,
            "slug": f"{question.heading.slug}-{slug(question.title)}-{position}",
            "description": question.rules,
            "groupItemTitle": question.title,
            "outcomes": json.dumps(question.labels),
            "conditionId": self._hash("condition", position),
            "questionID": self._hash("question", position),
            "createdAt": _time(self.listed_at),
            "endDate": _time(question.ends_at),
            "orderPriceMinTickSize": 0.01,
            "orderMinSize": 5,
            "feesEnabled": bool(fees.rate),
            "feeSchedule": schedule if fees.rate else None,
            "liquidityNum": liquidity,
            "volumeNum": liquidity * 7,
            **_state(question, result, quote),
            **self._protocol(position, settled=result is not None),
            **self._neg_risk(question.heading),
            **question.extras,
        }

    def _protocol(self, position: int, *, settled: bool) -> JsonObject:
        tokens = [self._token(position, slot) for slot in (0, 1)]
        if self.contest.version == "v2":
            return {
                "version": "v2",
                "positionIds": tokens,
                "resolutionStatus": "resolved" if settled else "active",
            }
        return {
            "version": "v1",
            "clobTokenIds": json.dumps(tokens),
            "umaResolutionStatus": "resolved" if settled else None,
        }

    def _neg_risk(self, heading: Heading) -> JsonObject:
        if not heading.neg_risk:
            return {"negRisk": False}
        name = "onchainEventId" if self.contest.version == "v2" else "negRiskMarketID"
        return {"negRisk": True, name: self._hash("group", heading.slug)}

    def _token(self, position: int, slot: int) -> str:
        token = int(self._hash(f"token{slot}", position), 16)
        return str(token & V2_MASK if self.contest.version == "v2" else token)

    def _hash(self, purpose: str, subject: object) -> str:
        return "0x" + hashlib.sha256(f"demo/{self.label}/{purpose}/{subject}".encode()).hexdigest()


def _state(question: Question, result: bool | None, quote: Quote | None) -> JsonObject:
    chance = round(quote.chance, 3) if quote else result
    return {
        "active": not question.placeholder,
        "closed": result is not None,
        "archived": False,
        "enableOrderBook": True,
        "acceptingOrders": result is None,
        "outcomePrices": None if chance is None else json.dumps([f"{chance:g}", f"{1 - chance:g}"]),
    }


def _time(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"
