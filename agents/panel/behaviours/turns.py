"""What a behaviour gives back for a seat's turn."""

from typing import NamedTuple, Protocol

from agents.panel.state import Mindset, View
from agents.panel.wording import Wording


class Statement(NamedTuple):
    text: str
    recital: Wording | None
    mindset: Mindset


class Choice(NamedTuple):
    # Empty to abstain.
    target: str
    reason: str
    mindset: Mindset


class Behaviour(Protocol):
    """Either call may raise ChatError, on which the panel falls back to `workflow`."""

    def speak(self, view: View) -> Statement: ...

    def vote(self, view: View) -> Choice: ...


def recital(view: View) -> Wording | None:
    """The seat's wording, unless it has read it out before."""
    done = any(speech["seat"] == view["seat"] and speech["recital"] for speech in view["speeches"])
    return None if done else Wording(*view["secret"])
