"""Changes to plant in one market's rules. None of them is a pair of the drills' vocabulary."""

import re
from collections.abc import Callable
from random import Random

from agents.relations import dates

Edit = Callable[[str, Random], str]


def swap(pattern: str, *replacements: str) -> Edit:
    """Replaces one match, picked at random. A change in one place only is the hardest to find."""

    def edit(rules: str, chance: Random) -> str:
        matches = list(re.finditer(pattern, rules))
        if not matches:
            return rules
        found = chance.choice(matches)
        others = [text for text in replacements if found.expand(text).lower() != found[0].lower()]
        return rules[: found.start()] + found.expand(chance.choice(others)) + rules[found.end() :]

    return edit


def nudge(pattern: str) -> Edit:
    """Moves the number in a match's first group by one."""

    def edit(rules: str, chance: Random) -> str:
        matches = list(re.finditer(pattern, rules, re.IGNORECASE))
        if not matches:
            return rules
        found = chance.choice(matches)
        number = int(found[1])
        return f"{rules[: found.start(1)]}{number - 1 if number > 1 else number + 1}{rules[found.end(1) :]}"

    return edit


def add(*sentences: str) -> Edit:
    return lambda rules, chance: f"{rules}\n\n{chance.choice(sentences)}"


PLANTS: dict[str, list[Edit]] = {
    "source": [
        swap(r"\b(?:Binance|Chainlink|Pyth|CME|Yahoo Finance|NBA|NHL|UFC|ATP|WTA)\b", "Kraken", "Sportradar"),
        swap(r"\b[a-z0-9-]+\.(com|org|gov)\b", r"scoreboard.\1", r"dailyfigures.\1"),
        swap(r"\b(?:official|credible)\b", "unofficial", "local"),
        swap(r"USDT\b", "USDC"),
        add("Where sources disagree, the Associated Press decides."),
    ],
    "time": [
        swap(r"\bET\b", "PT", "CET", "GMT"),
        nudge(r"\b(\d\d?):\d\d"),
        nudge(rf"{dates.MONTH} (\d\d?)\b"),
        nudge(rf"{dates.MONTH} \d\d?, (20\d\d)\b"),
        swap(r"\b(\d+)([ -]minute)", r"5\2", r"45\2"),
        add("Nothing that happens on a weekend counts."),
    ],
    "measure": [
        swap(r"\b(?:High|Low|Close)\b", "Open", "Mid"),
        swap(r"\bequal to or |\bequals or | or more\b", " "),
        swap(r"\b(?:higher|greater|above|more|less)\b", "no higher", "not less"),
        swap(r"\b(?:goals|points|games|rounds|price)\b", "corners", "volume"),
        nudge(r"\b(\d+) or more"),
        swap(r"\bany\b", "every"),
        add("The figure is rounded down to the nearest ten first."),
    ],
    "cancellation": [
        swap(r"50.50", '"No"', '"Under"', "60-40"),
        swap(r"remain open until", "resolve at once, not when"),
        swap(r"If [^.\n]*cancel[^.\n]*\.", ""),
        add("If the event is called off, this market resolves to its last traded price."),
    ],
}


def plant(rules: str, term: str, chance: Random) -> str:
    """The rules with one change to this kind of term."""
    edits = chance.sample(PLANTS[term], len(PLANTS[term]))
    return next(changed for edit in edits if (changed := edit(rules, chance)) != rules)
