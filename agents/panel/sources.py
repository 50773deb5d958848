"""The sites that a text names."""

import re

from agents.panel.tokens import values

SITE = re.compile(r"https?://[a-z0-9.-]+\w|\b(?:[a-z0-9-]{1,63}\.){1,8}(?:com|org|net|gov|io|gg|tv)\b")
_SUFFIXES = {"com", "org", "net", "gov", "co"}


def site_name(address: str) -> tuple[str, ...]:
    """The "bbc" of "https://www.bbc.co.uk", or nothing where the address has no such part."""
    names = address.rpartition("/")[2].split(".")[:-1]
    return tuple(name for name in names if name not in _SUFFIXES)[-1:]


def is_named_in(source: str, rules: str) -> bool:
    """Whether a market's source field only repeats its rules, as "chain.link" repeats "Chainlink"."""
    names = [name for address in SITE.findall(source.lower()) for name in site_name(address)]
    if not names:
        return set(values(source)) <= set(values(rules))
    spelt = (r"\W?".join(name.replace("-", "")) for name in names)
    return all(re.search(rf"\b{letters}", rules, re.IGNORECASE) for letters in spelt)
