"""Adds up what the detectors find, and decides when to nudge and when to stop."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

from agents.guard import embeddings
from agents.guard.detectors import SEMANTIC_WINDOW, Finding, detect
from agents.guard.steps import ALL_CLEAR, GuardError, Outcome, Step, as_text, digest, excerpt, quantised

# Two laps of four agents, at four steps a turn.
HISTORY = 32
# "ok" or "in stock" is news each time that it answers a new call.
TERSE_WORDS = 3


class Action(StrEnum):
    OBSERVE = "observe"
    NUDGE = "nudge"
    STOP = "stop"


@dataclass(frozen=True, slots=True)
class Verdict:
    action: Action
    loop_score: float
    nudge_count: int
    findings: tuple[Finding, ...] = ()
    # What to tell the agent, where the action is a nudge.
    nudge: str = ""
    stop_reason: str = ""

    @property
    def should_stop(self) -> bool:
        return self.action is Action.STOP


class Guard:
    """Watches one run. To carry on in another process, pass `dump()` back as `memory`."""

    def __init__(
        self,
        *,
        nudge_at: float = 2.0,
        stop_at: float = 3.0,
        similarity: float = 0.85,
        embed: embeddings.Embed | None = None,
        agent_id: str = "agent",
        memory: Mapping[str, Any] | None = None,
    ) -> None:
        if not 0 < nudge_at <= stop_at:
            raise GuardError(f"nudge_at must be above 0 and at most stop_at, not {nudge_at} and {stop_at}.")
        if not 0 < similarity <= 1:
            raise GuardError(f"similarity is a cosine above 0 and at most 1, not {similarity}.")
        self.nudge_at, self.stop_at, self.similarity = nudge_at, stop_at, similarity
        self.agent_id = agent_id
        self._embed = embed
        self._load(memory or {})

    def _load(self, memory: Mapping[str, Any]) -> None:
        self._steps = [Step.from_json(step) for step in memory.get("steps", ())]
        self.loop_score: float = memory.get("loop_score", 0.0)
        self.nudge_count: int = memory.get("nudge_count", 0)
        self.stop_reason: str = memory.get("stop_reason", "")
        # Whether this loop has had its nudge. One that was heeded long ago does not count.
        self._warned: bool = memory.get("warned", False)

    @property
    def should_stop(self) -> bool:
        return bool(self.stop_reason)

    def record(
        self,
        tool: str,
        args: object = "",
        result: object = None,
        *,
        thought: str = "",
        state: object = None,
        outcome: Outcome | str | None = None,
        agent_id: str | None = None,
    ) -> Step:
        """Make the record of a step. Where there is no thought, the call itself is embedded."""
        embed = self._embed or embeddings.default()
        answer = "" if result is None else as_text(result)
        return Step(
            tool=tool,
            args_hash=digest(args),
            embedding=embed(thought.strip() or f"{tool} {as_text(args)}"),
            state_hash="" if state is None else digest(state),
            agent_id=agent_id or self.agent_id,
            outcome=Outcome(outcome) if outcome else Outcome.of(result),
            result_hash=digest([tool, args, answer] if _is_stock(answer) else answer),
            args_text=excerpt(args),
            result_text=excerpt(answer),
        )

    def on_step(self, record: Step) -> Verdict:
        if self.should_stop:
            return self._verdict(Action.STOP)
        self._remember(record)
        findings = detect(self._steps, self.similarity)
        added = sum(finding.weight for finding in findings)
        self.loop_score = self.loop_score + added if findings else self.loop_score / 2
        if self.loop_score < self.nudge_at:
            self._warned = False
        # A clean step is what the nudge asked for, so it is never punished for the score that it inherits.
        if not findings or self.loop_score < self.nudge_at:
            return self._verdict(Action.OBSERVE, findings)
        evidence = " ".join([*(finding.evidence for finding in findings), _what_came(record)])
        if self._warned and self.loop_score >= self.stop_at:
            self.stop_reason = f"Still looping after a nudge ({findings[0].detector}). {evidence}"
            return self._verdict(Action.STOP, findings)
        self._warned = True
        self.nudge_count += 1
        nudge = (
            f"You are going in circles. {evidence} {findings[0].advice} "
            "If there is no other way, give your answer and say what is missing."
        )
        return self._verdict(Action.NUDGE, findings, nudge)

    def reset(self) -> None:
        self._load({})

    def dump(self) -> dict[str, Any]:
        return {
            "steps": [step.to_json() for step in self._steps],
            "loop_score": self.loop_score,
            "nudge_count": self.nudge_count,
            "warned": self._warned,
            "stop_reason": self.stop_reason,
        }

    def _remember(self, record: Step) -> None:
        # Quantised at once, so that a guard judges the same whether or not it was dumped in between.
        steps = [*self._steps, replace(record, embedding=quantised(record.embedding))][-HISTORY:]
        if len(steps) > SEMANTIC_WINDOW:
            steps[-SEMANTIC_WINDOW - 1] = replace(steps[-SEMANTIC_WINDOW - 1], embedding=())
        self._steps = steps

    def _verdict(self, action: Action, findings: tuple[Finding, ...] = (), nudge: str = "") -> Verdict:
        return Verdict(action, self.loop_score, self.nudge_count, findings, nudge, self.stop_reason)


def _is_stock(answer: str) -> bool:
    """Whether different calls that all went well would get these same words."""
    return (len(answer) < 30 and len(answer.split()) <= TERSE_WORDS) or bool(ALL_CLEAR.match(answer))


def _what_came(step: Step) -> str:
    ending = {"success": "an answer that was no news", "empty": "nothing", "error": "an error"}[step.outcome]
    quoted = f': "{step.result_text}"' if step.result_text else "."
    return f"The last step gave {ending}{quoted}"
