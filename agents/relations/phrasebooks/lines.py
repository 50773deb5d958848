"""The venue's wording for over/under ladders on a player's figures and on kills."""

from agents.markets.market import Market
from agents.relations.phrasebook import NAME, Phrasebook, Slots
from agents.relations.phrasebooks import sports
from agents.relations.phrasebooks.sports import COUNT, DELAYED, EVEN, LINE, RESOLVES, resolves

_PLAYER = rf"(?P<stated_player_name>{NAME})"
_FIGURE = r"(?P<stated_figure>points|rebounds|assists)"
_GAME = r"(?:game|map) (?P<stated_game>[1-9])"


def _bears_out(market: Market, slots: Slots) -> bool:
    is_on_a_player = market.labels[0].lower() == "yes"
    return (
        ("stated_player_name" in slots, "stated_game" in slots) == (is_on_a_player, not is_on_a_player)
        and sports.line_agrees(slots)
        and sports.dates_agree(market, slots)
    )


PHRASEBOOK = Phrasebook(
    questions=(rf"{_PLAYER}: {_FIGURE} o/u {LINE}", rf"total kills over/under {LINE} in {_GAME}"),
    titles=(rf"total kills over/under {LINE} in {_GAME}",),
    labels=(sports.YES_NO, sports.OVER_UNDER),
    conditions=(
        resolves(
            "yes", rf"{_PLAYER} (?:scores|records) more than {LINE} (?:total )?{_FIGURE} during the game"
        ),
        resolves("over", rf"the total kills in {_GAME} is {COUNT} or more"),
    ),
    harmless=(
        *sports.INTRODUCTIONS,
        *sports.SOURCES,
        resolves("no", rf"{_PLAYER} (?:scores|records) {LINE} {_FIGURE} or fewer during the game"),
        sports.OTHERWISE_UNDER,
        rf"this market is about the total kills in {_GAME}",
        r"the resolution source will be the official nba box score as published on nba\.com",
    ),
    # Each of these settles every rung alike, or changes the count for all of them.
    shared=(
        sports.REMAINS_OPEN,
        sports.CANCELLED,
        *sports.NAME_MATCHING,
        "the entire game including all overtime periods will be considered",
        "if the player is listed as inactive or otherwise does not (?:take the court at any point|play)"
        rf" {RESOLVES} no",
        rf"if the match is canceled \(not played at all\) or is {DELAYED} {EVEN}",
        rf"if {_GAME} (?:is never played due to forfeit disqualification or walkover"
        rf"|begins but is not completed) {EVEN}",
        rf"if {_GAME} is remade resolution will be based on the total kills in the remade game only",
        r"in (?:dota 2|<competition>) a kill for markets like team total kills kill handicap and interval"
        r" kills is counted when an enemy hero dies and the game awards a hero kill event to the opposing"
        r" team's score which is the number shown on the in-game scoreboard and tracked in scoreboard feeds"
        r" as team kills",
        r"in practical terms this includes any enemy hero death that increments a team's kill score"
        r" regardless of who got the last hit including situations where the victim dies to creeps a tower or"
        r" neutrals as long as the kill is still credited to the enemy team",
        r"it does not include denies such as killing your own allied units and it also does not include"
        r" building or objective destructions like towers barracks or roshan since those are tracked"
        r" separately from kills",
        r"assists also do not count as kills because they are recorded as a separate player stat and multiple"
        r" players can assist on a single kill",
    ),
    sources=sports.SOURCE_FIELD,
    names=sports.names,
    bears_out=_bears_out,
)
