"""The groups that come nearest to a sure profit."""

from heapq import nlargest
from typing import Any

from agents.marketdata.watcher.index import GroupIndex

SHOWN = 10
# On the venue, dozens of groups break even at any time. They would fill the list, and all read alike.
MOST_EVEN = 3
# In dollars a share. A group this near to a sure profit is likelier to get a socket.
NEAR = -0.02


class Misses:
    """How near each group that has no sure profit comes to one.

    A gap is noted when its group is evaluated, so that a report, from another thread, never looks at a book.
    """

    def __init__(self) -> None:
        self._gaps: dict[str, float] = {}

    def note(self, key: str, gap: float | None) -> None:
        if gap is None:
            self._gaps.pop(key, None)
        else:
            self._gaps[key] = gap

    def near(self) -> set[str]:
        return {key for key, gap in self._gaps.copy().items() if gap >= NEAR}

    def nearest(self, index: GroupIndex) -> list[dict[str, Any]]:
        """A few of the groups that break even or better, and then those that fall least short."""
        gaps = {key: round(gap, 6) for key, gap in self._gaps.copy().items() if key in index.groups}
        even = nlargest(MOST_EVEN, (key for key in gaps if gaps[key] >= 0), key=gaps.__getitem__)
        short = nlargest(SHOWN - len(even), (key for key in gaps if gaps[key] < 0), key=gaps.__getitem__)
        return [
            {
                "title": index.groups[key].title(),
                "market": index.groups[key].group.markets[0],
                "gap": gaps[key],
            }
            for key in even + short
        ]
