"""The four ways of going in circles. Each detector judges the newest step in the light of the others."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from agents.guard.steps import Outcome, Step, cosine

WEIGHTS = {"stutter": 2.0, "semantic repetition": 1.5, "phantom progress": 0.5, "ping-pong": 1.5}
SEMANTIC_WINDOW = 10


@dataclass(frozen=True, slots=True)
class Finding:
    detector: str
    evidence: str
    advice: str

    @property
    def weight(self) -> float:
        return WEIGHTS[self.detector]


def detect(steps: Sequence[Step], similarity: float) -> tuple[Finding, ...]:
    idle = _idle(steps, similarity)
    found = (
        _stutter(steps),
        _repetition(steps, idle, similarity),
        _phantom(steps, idle),
        _ping_pong(steps, idle),
    )
    return tuple(filter(None, found))


def _idle(steps: Sequence[Step], similarity: float) -> int:
    """How many of the newest steps have gained nothing."""
    for count, index in enumerate(range(len(steps) - 1, 0, -1)):
        if _gained(steps[index], steps[:index], similarity):
            return count
    return len(steps) - 1


def _gained(step: Step, earlier: Sequence[Step], similarity: float) -> bool:
    succeeded = step.outcome == Outcome.SUCCESS
    if last_time := next((each for each in reversed(earlier) if each.call == step.call), None):
        # Against last time only: a polled price may well return to a value that it has had.
        has_news = (last_time.outcome, last_time.result_hash) != (step.outcome, step.result_hash)
        return last_time.state_hash != step.state_hash or (succeeded and has_news)
    if step.state_hash:
        return all(each.state_hash != step.state_hash for each in earlier)
    if not step.tool:
        return all(cosine(each.embedding, step.embedding) < similarity for each in earlier)
    return succeeded and all(each.result_hash != step.result_hash for each in earlier)


def _stutter(steps: Sequence[Step]) -> Finding | None:
    last = steps[-3:]
    if len(last) < 3 or len({(s.call, s.state_hash, s.outcome, s.result_hash) for s in last}) > 1:
        return None
    return Finding(
        "stutter",
        f"{steps[-1]} came three times running, and nothing changed.",
        "Do not repeat it: change the arguments, or use another tool.",
    )


def _repetition(steps: Sequence[Step], idle: int, similarity: float) -> Finding | None:
    since_last_gain = steps[-min(idle + 1, SEMANTIC_WINDOW) : -1]
    alike = [step for step in since_last_gain if cosine(step.embedding, steps[-1].embedding) >= similarity]
    if len(alike) < 2:
        return None
    return Finding(
        "semantic repetition",
        f"{len(alike) + 1} recent steps meant the same and gained nothing: {_listed([*alike, steps[-1]])}.",
        "Other words will not help: take a different approach.",
    )


def _phantom(steps: Sequence[Step], idle: int) -> Finding | None:
    if idle < 2 or len({step.call for step in steps[-3:]}) < 2:
        return None
    return Finding(
        "phantom progress",
        f"Different actions led to nothing new: {_listed(steps[-3:])}.",
        "Find out why they have no effect before you act again.",
    )


def _ping_pong(steps: Sequence[Step], idle: int) -> Finding | None:
    turns = [(agent, len(list(own))) for agent, own in groupby(step.agent_id for step in steps)]
    agents = [agent for agent, _ in turns]
    for length in (2, 3, 4):
        lap = agents[-length:]
        # A writer and a reviewer take turns too. It is a loop only if the second lap brought nothing.
        if agents[-2 * length :] == lap * 2 and idle >= sum(count for _, count in turns[-length:]):
            return Finding(
                "ping-pong",
                f"The work went round {' → '.join([*lap, lap[0]])} again, and gained nothing.",
                "Do not hand it over again: do the next part yourself.",
            )
    return None


def _listed(steps: Sequence[Step]) -> str:
    return ", ".join(list(dict.fromkeys(map(str, steps)))[-3:])
