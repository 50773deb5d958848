"""Families of markets for the panel to review."""

from dataclasses import replace

from agents.panel.graph import Panel
from agents.panel.review import review
from agents.panel.settings import read_settings
from tests.factories import market

PRICE_RULES = (
    'This market will resolve to "Yes" if the Harbour index touches {level:,} or higher at any point between '
    'January 5, 2026 and June 30, 2026, 11:59 PM ET. Otherwise, it will resolve to "No".\n\n'
    "The resolution source is the Tidewater Exchange, at https://tidewater.example/index.\n\n"
    "If trading is canceled for good, this market will resolve 50-50."
)
GAME_RULES = (
    "In the league game scheduled for March 14 at 3:00 PM ET:\n{decides}\n"
    "If the game is canceled, this market will resolve 50-50. The score is that on https://league.example/ "
    "after 90 minutes plus stoppage time."
)
HOME, AWAY = "Club Social de Puerto Viejo del Sur", "Real Club Atletico de Monte Alto"


def ladder(size=5):
    """Markets 1 to `size`, on ever higher levels."""
    return [
        market(
            rung,
            f"Will the Harbour index reach {rung * 10_000:,} by June 30, 2026?",
            rules=PRICE_RULES.format(level=rung * 10_000),
        )
        for rung in range(1, size + 1)
    ]


def total(id, line):
    decides = (
        f'This market will resolve to "Over" if the two teams combine to score {line + 0.5:g} or more goals.'
    )
    rules = GAME_RULES.format(decides=decides)
    return market(
        id, f"Port v Monte: O/U {line}", rules=rules, labels=("Over", "Under"), sports_type="totals"
    )


def spread(id, line, team=HOME, rival=AWAY):
    decides = (
        f'This market will resolve to "{team}" if {team} win the game by {line + 0.5:g} or more goals.\n'
        f'Otherwise, this market will resolve to "{rival}".'
    )
    rules = GAME_RULES.format(decides=decides)
    return market(id, f"Spread: {team} (-{line})", rules=rules, labels=(team, rival), sports_type="spreads")


def reworded(markets, old, new, *ids):
    assert all(old in each.rules for each in markets if each.id in ids)
    return [replace(each, rules=each.rules.replace(old, new)) if each.id in ids else each for each in markets]


def verdict_on(markets, others=()):
    report = review(Panel(read_settings()), markets, others)
    return report.verdict, report.eliminated
