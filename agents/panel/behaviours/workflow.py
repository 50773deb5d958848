"""A seat played by code: it shares its rules, compares them with the others', and votes out the oddest."""

from collections.abc import Mapping
from functools import lru_cache
from itertools import combinations

from agents.panel.behaviours.turns import Choice, Statement, recital
from agents.panel.common_ground import excerpt
from agents.panel.comparison import compare, summary
from agents.panel.state import Mindset, Suspicion, View
from agents.panel.wording import Wording

Heard = tuple[tuple[str, Wording], ...]


class Workflow:
    def speak(self, view: View) -> Statement:
        return Statement(_describe(view), recital(view), _mindset(view))

    def vote(self, view: View) -> Choice:
        return Choice(*_choose(view), _mindset(view))


def _heard(view: View) -> Heard:
    said = {speech["seat"]: speech["recital"] for speech in view["speeches"] if speech["recital"]}
    said[view["seat"]] = view["secret"]
    return tuple((seat, Wording(*said[seat])) for seat in view["seated"] if seat in said)


def _describe(view: View) -> str:
    own, only = Wording(*view["secret"]), tuple(view["only"])
    earlier = [(seat, theirs) for seat, theirs in _heard(view) if seat != view["seat"]]
    asked = f"{own.question} " if own.question and recital(view) else ""
    if twin := next((seat for seat, theirs in earlier if not compare(own, theirs, only)), None):
        return f"{asked}My terms agree with {twin}'s."
    if earlier:
        seat, theirs = earlier[0]
        return f"{asked}My terms differ from {seat}'s in {summary(compare(own, theirs, only))}."
    return f"{asked}My terms are: {excerpt(own, only) if only else own.rules}"


def _mindset(view: View) -> Mindset:
    heard, only, me = dict(_heard(view)), tuple(view["only"]), view["seat"]
    own = heard.pop(me)
    apart = {seat: compare(theirs, own, only) for seat, theirs in heard.items()}
    odd = sum(map(bool, apart.values())) / len(apart) if apart else view["mindset"]["odd"]
    suspicions = {}
    for seat in view["seated"]:
        if found := apart.get(seat):
            # The more seats agree with this one, the likelier it is that the other is the odd one.
            suspicions[seat] = Suspicion(
                confidence=round(1 - odd + 1 / (len(apart) + 1) * odd, 2), reason=summary(found)
            )
        elif seat in apart:
            suspicions[seat] = Suspicion(confidence=round(odd, 2), reason="It agrees with me.")
        elif seat != me:
            suspicions[seat] = Suspicion(
                confidence=round(1 / len(view["seated"]), 2), reason="It has not spoken."
            )
    return Mindset(odd=round(odd, 2), suspicions=suspicions, notes=[])


def _choose(view: View) -> tuple[str, str]:
    heard, only, me = _heard(view), tuple(view["only"]), view["seat"]
    wordings, rivals = dict(heard), _rivals(heard, only)
    oddness = {seat: len(apart) for seat, apart in rivals.items()}
    if not any(rivals.values()):
        return "", "All the terms agree."
    if len(set(oddness.values())) == 1:
        target = _opposite(me, rivals)
        return target, f"The table is evenly split: {summary(compare(wordings[target], wordings[me], only))}"
    # Among equals all pick the first, so that two odd ones cannot split the vote between them.
    target = max(oddness, key=lambda seat: oddness[seat])
    if oddness[me] == oddness[target]:
        return "", "I seem to be an odd one myself."
    if target not in rivals[me]:
        return "", "The oddest terms agree with mine."
    return target, summary(compare(wordings[target], wordings[me], only))


@lru_cache(maxsize=8)
def _rivals(heard: Heard, only: tuple[str, ...]) -> dict[str, list[str]]:
    """Whom each seat differs from, in the order of the seats. Every seat works out the same."""
    rivals: dict[str, list[str]] = {seat: [] for seat, _ in heard}
    for (seat, own), (other, theirs) in combinations(heard, 2):
        if compare(own, theirs, only):
            rivals[seat].append(other)
            rivals[other].append(seat)
    return rivals


def _opposite(me: str, rivals: Mapping[str, list[str]]) -> str:
    """This seat's counterpart in the next camp. Each seat gets one vote, so an even split is a tie."""
    by_camp = sorted(rivals, key=lambda seat: rivals[seat])
    camp = len(rivals) - len(rivals[me])
    return by_camp[(by_camp.index(me) + camp) % len(by_camp)]
