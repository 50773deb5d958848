"""Notices an agent that is going in circles, nudges it, and then stops it. See docs/api.md."""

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
