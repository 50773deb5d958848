"""The sentence that says how a market is won, and what it asks for beyond the market's question."""

from collections.abc import Set

from agents.markets.market import Market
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
    unknown = _words_of_condition(market.rules) - known
    return bool(
        unknown and (unknown := unknown - words(plain(market.question))) and unknown - _names(market.rules)
    )


@cached
def _words_of_condition(rules: str) -> frozenset[str]:
    condition = condition_of(rules).replace("based on", "").replace("in favor of", "")
    return frozenset(words(condition) - _GRAMMAR)


@cached
def _names(rules: str) -> frozenset[str]:
    """The words that the rules write with a capital, and never without: those only begin a sentence."""
    written = set(rules.split())
    lower = {word for word in written if word.islower()}
    common = words(" ".join(word for word in lower if "/" not in word))
    return frozenset(words(plain(" ".join(written - lower))) - common)
