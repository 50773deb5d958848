"""Runs a review: seats the markets, gives out turns, counts the votes and gives the verdict."""

from collections import Counter
from collections.abc import Sequence

from agents.panel.settings import WORKFLOW, Settings
from agents.panel.state import Elimination, Mindset, Setup, State, Verdict, View, Vote, seated
from agents.panel.tables import QUORUM, Table
from agents.panel.wording import Wording

NOTHING_IN_COMMON = "These markets state no term that the panel could compare."


def seat_table(table: Table, settings: Settings) -> Setup:
    names = settings.seat_names(len(table.markets))
    wordings = [Wording.of(market) for market in table.markets]
    setup = deal(names, wordings, [market.id for market in table.markets], settings)
    setup["only"], setup["comparable"] = list(table.only), table.is_comparable
    return setup


def deal(
    names: Sequence[str], secrets: Sequence[Wording], markets: Sequence[str], settings: Settings
) -> Setup:
    return Setup(
        secrets={name: list(secret) for name, secret in zip(names, secrets, strict=True)},
        markets=dict(zip(names, markets, strict=False)),
        modes={name: settings.mode_of(number) for number, name in enumerate(names, 1)},
        only=[],
        spies=[],
    )


def open_review(state: State) -> State:
    seats = list(state["setup"]["secrets"])
    mindsets = {seat: Mindset(odd=1 / len(seats), suspicions={}, notes=[]) for seat in seats}
    opening = State(round=1, phase="speaking", phase_id=1, seats=seats, mindsets=mindsets)
    return opening | State(tied=[], fallback="", verdict="", winner="", ending="")


def next_speaker(state: State) -> str | None:
    spoken = {speech["seat"] for speech in state["speeches"] if speech["phase_id"] == state["phase_id"]}
    return next((seat for seat in seated(state) if seat not in spoken), None)


def mode_of(state: State, seat: str) -> str:
    return WORKFLOW if state["fallback"] else state["setup"]["modes"][seat]


def view_of(state: State, seat: str) -> View:
    present = seated(state)
    return View(
        seat=seat,
        secret=state["setup"]["secrets"][seat],
        mindset=state["mindsets"][seat],
        round=state["round"],
        seated=present,
        speeches=state["speeches"],
        eliminations=state["eliminations"],
        only=state["setup"]["only"],
        in_a_drill=bool(state["setup"]["spies"]),
        must_recite=any(mode_of(state, each) == WORKFLOW for each in present),
    )


def has_just_failed(state: State) -> bool:
    return bool(state["failures"]) and not state["fallback"]


def fall_back(state: State) -> State:
    """Hold the round again without the model. The new phase id makes its votes so far stale."""
    notice = f"Fell back to workflow in round {state['round']}. {state['failures'][0]}"
    return State(fallback=notice, phase="speaking", phase_id=state["phase_id"] + 1)


def call_vote(state: State) -> State:
    return State(phase="voting", phase_id=state["phase_id"] + 1)


def valid_votes(state: State) -> list[Vote]:
    present = seated(state)
    votes = (state["votes"].get(seat) for seat in present)
    return [
        vote
        for vote in votes
        if vote and vote["phase_id"] == state["phase_id"] and vote["target"] in (*present, "")
    ]


def count(state: State, most_rounds: int) -> State:
    votes = valid_votes(state)
    tally = Counter(vote["target"] for vote in votes if vote["target"])
    leaders = [seat for seat in seated(state) if tally and tally[seat] == max(tally.values())]
    if len(leaders) > 1:
        return State(counted=votes, tied=leaders) | _end(
            Verdict.UNDECIDED, "The vote was tied, so a person decides."
        )
    out = [_elimination(state, seat, votes) for seat in leaders]
    left = [seat for seat in seated(state) if seat not in leaders]
    spies = state["setup"]["spies"]
    ending = _drill_ending(left, spies) if spies else _review_ending(state, left, bool(out))
    if ending is None and state["round"] >= most_rounds:
        ending = _end(
            Verdict.UNDECIDED, f"It reached the limit of {most_rounds} rounds, so a person decides."
        )
    onward = State(round=state["round"] + 1, phase="speaking", phase_id=state["phase_id"] + 1)
    return State(counted=votes, eliminations=out) | (ending or onward)


def _elimination(state: State, seat: str, votes: Sequence[Vote]) -> Elimination:
    reasons = [vote["reason"] for vote in votes if vote["target"] == seat]
    return Elimination(round=state["round"], seat=seat, votes=len(reasons), reason=reasons[0])


def _review_ending(state: State, left: Sequence[str], one_went_out: bool) -> State | None:
    if one_went_out:
        return _end(Verdict.UNSOUND, "Too few seats remain to go on.") if len(left) < QUORUM else None
    if state["eliminations"]:
        return _end(Verdict.UNSOUND, "The seats that remain agree.")
    if not state["setup"].get("comparable", True):
        return _end(Verdict.NOT_COMPARED, NOTHING_IN_COMMON)
    return _end(Verdict.SOUND, "Every seat abstained.")


def _drill_ending(left: Sequence[str], spies: Sequence[str]) -> State | None:
    hidden = sum(seat in spies for seat in left)
    if not hidden:
        return _end(Verdict.UNSOUND, "Every spy is out.") | State(winner="others")
    if hidden >= len(left) - hidden:
        return _end(Verdict.UNSOUND, "The spies are no longer outnumbered.") | State(winner="spies")
    return None


def _end(verdict: Verdict, ending: str) -> State:
    return State(phase="ended", verdict=verdict.value, ending=ending)
