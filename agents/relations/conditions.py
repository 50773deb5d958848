"""The sentence that says how a market is won, and what it asks for beyond the market's question."""

from collections.abc import Set

from agents.markets.market import Market
from agents.relations import dates
from agents.relations.text import cached, plain, sentences, words, yes_clause

_GRAMMAR = words(
    "this market will resolve resolves to yes if according the a an that who which is are be it its"
    " they their s"
    " of in at for listed named specified officially official"
)


@cached
def condition_of(rules: str) -> str:
    """The YES clause or, in an event with one winner, the sentence that names the winner."""
    deciding = (text for text in sentences(rules) if "will resolve" in text and not text.startswith("if "))
    return yes_clause(rules) or next(deciding, "") or next(iter(sentences(rules)), "")


def asks_for_more(market: Market, known: Set[str]) -> bool:
    """Whether the condition has a word that is no name, not in the question, and not one of the known."""
    unknown = _common_words(market.rules) - known
    return bool(unknown and unknown - words(plain(market.question)))


@cached
def _common_words(rules: str) -> frozenset[str]:
    condition = dates.ANY_DATE.sub(
        " ", condition_of(rules).replace("based on", "").replace("in favor of", "")
    )
    names = words(plain(" ".join(word for word in rules.split() if not word.islower())))
    # A word that is also written in lower case is no name, though it may begin a sentence.
    lower = words(" ".join(word for word in rules.split() if word.islower() and "/" not in word))
    return frozenset(words(condition) - (names - lower) - _GRAMMAR)
