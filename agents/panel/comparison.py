from collections.abc import Sequence

from agents.panel.common_ground import conflicts
from agents.panel.differences import Difference, differences
from agents.panel.wording import Wording

MOST_QUOTED = 3


def compare(mine: Wording, theirs: Wording, only: tuple[str, ...] = ()) -> tuple[Difference, ...]:
    return conflicts(mine, theirs, only) if only else differences(mine, theirs)


def summary(found: Sequence[Difference]) -> str:
    quotes = list(dict.fromkeys(map(str, found)))
    more = f"; and {len(quotes) - MOST_QUOTED} more" if len(quotes) > MOST_QUOTED else ""
    return "; ".join(quotes[:MOST_QUOTED]) + more
