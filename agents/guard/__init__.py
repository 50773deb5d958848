"""Notices an agent that is going in circles, nudges it, and then stops it. See docs/api.md.

Each finding adds its weight to a score, and a clean step halves it. A clean step is never nudged or
stopped, and every loop is nudged before it is stopped. In a graph the history is in the state, so a
checkpoint keeps it, and guards that each have a `name` and an `agent_id` see a ping-pong between their
agents. An outcome that is not given is guessed from how the result starts: "No issues found" reads as an
all-clear, so a tool that searches an issue tracker should give its own.
"""

from agents.guard.embeddings import fetch_model, sentence_model, word_overlap
from agents.guard.graphs import GuardNode, GuardState, add_guard_to_graph, create_guarded_graph, reset
from agents.guard.scoring import Action, Guard, Verdict
from agents.guard.steps import GuardError, Outcome, Step

__all__ = [
    "Action",
    "Guard",
    "GuardError",
    "GuardNode",
    "GuardState",
    "Outcome",
    "Step",
    "Verdict",
    "add_guard_to_graph",
    "create_guarded_graph",
    "fetch_model",
    "reset",
    "sentence_model",
    "word_overlap",
]
