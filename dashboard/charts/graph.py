"""The agent's graph as one column of nodes, with the path of its last run."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from graphlib import TopologicalSorter
from itertools import pairwise
from typing import Any

from django.utils.translation import gettext_lazy as _

START, END = "__start__", "__end__"
# The left edge, width and height of a node, and the distance from one to the next.
LEFT, WIDTH, HEIGHT, PITCH = 84, 150, 26, 42
LABELS = {
    START: _("Start of the run"),
    "stop": _("Stop trading"),
    "check_credentials": _("Check the key"),
    "bootstrap": _("Open the account"),
    "check_allowances": _("Check allowances"),
    "observe": _("Read the books"),
    "solve": _("Size baskets"),
    "rank": _("Rank by net edge"),
    "propose": _("Propose trades"),
    "sync_positions": _("Sync positions"),
    "redeem": _("Redeem"),
    "summarize": _("Sum up"),
    END: _("End of the run"),
}


@dataclass(frozen=True)
class Node:
    name: str
    label: str
    y: int
    ran: bool
    ms: float | None


@dataclass(frozen=True)
class Drawing:
    nodes: list[Node]
    # Each edge's path, and whether the run took it.
    edges: list[tuple[str, bool]]
    height: int


def draw(last_run: Mapping[str, Any]) -> Drawing:
    names, edges = _shape()
    times = {step["node"]: step["ms"] for step in last_run.get("path", ())}
    visited = [START, *times, END] if times else []
    taken, row = set(pairwise(visited)), {name: place for place, name in enumerate(names)}
    return Drawing(
        nodes=[
            Node(
                name.strip("_"),
                str(LABELS.get(name, name)),
                row[name] * PITCH,
                name in visited,
                times.get(name),
            )
            for name in names
        ],
        edges=[(_path(row[a], row[b]), (a, b) in taken) for a, b in sorted(edges, key=taken.__contains__)],
        height=(len(names) - 1) * PITCH + HEIGHT,
    )


@cache
def _shape() -> tuple[list[str], list[tuple[str, str]]]:
    # LangGraph takes over a second to import, and only this drawing needs it in the web server.
    from agents.graphs.agent import builder

    graph = builder().compile().get_graph()
    edges = [(edge.source, edge.target) for edge in graph.edges]
    before = {name: [a for a, b in edges if b == name] for name in graph.nodes}
    depth: dict[str, int] = {}
    for name in TopologicalSorter(before).static_order():
        depth[name] = 1 + max((depth[earlier] for earlier in before[name]), default=0)
    # Of two at one depth, a dead end goes first, so that the longer chain stays unbroken.
    return sorted(depth, key=lambda name: (depth[name], any(a == name and b != END for a, b in edges))), edges


def _path(source: int, target: int) -> str:
    """Straight down to the next node, and an arc on the left to any other."""
    if target == source + 1:
        return f"M{LEFT + WIDTH // 2} {source * PITCH + HEIGHT}V{target * PITCH}"
    top, bottom = source * PITCH + HEIGHT // 2, target * PITCH + HEIGHT // 2
    bulge = LEFT - 14 - 8 * (target - source)
    return f"M{LEFT} {top}C{bulge} {top} {bulge} {bottom} {LEFT} {bottom}"
