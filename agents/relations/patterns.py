"""Regular expressions that are compiled only once a text might match them.

A phrasebook's patterns take seconds to compile, and a market's text comes near only a few of them.
"""

import re
from functools import cached_property
from itertools import count

# An escape, a class, a repeat or one character.
_TOKEN = re.compile(r"\\(?:N\{.*?\}|[xuU\d][\da-fA-F]*|.)|\[\^?\]?(?:\\.|[^\]\\])*\]|\{[\d,]*\}|.", re.DOTALL)


class Pattern:
    """Ask for `compiled` only where a text holds `needed`."""

    def __init__(self, source: str) -> None:
        self._source = source
        self.needed = max(_literal_runs(source), key=len, default="")

    @cached_property
    def compiled(self) -> re.Pattern[str]:
        """With a number after each group's name, as `re` refuses two groups of one name."""
        numbers = count()
        return re.compile(
            re.sub(r"\(\?P<([a-z_]+)\d*>", lambda slot: f"(?P<{slot[1]}{next(numbers)}>", self._source)
        )


def _literal_runs(pattern: str) -> list[str]:
    """Words that every match holds: the runs of plain letters and spaces outside the pattern's groups."""
    runs, depth = [""], 0
    for token in _TOKEN.findall(pattern):
        depth += (token == "(") - (token == ")")
        if depth:
            runs += [""] if runs[-1] else []
        elif token == "|":
            return []
        elif token.isalpha() or token == " ":
            runs[-1] += token
        else:
            if token[0] in "?*{":
                runs[-1] = runs[-1][:-1]
            runs.append("")
    return runs
