"""The ways in which rules word a condition on the score."""

import re
from typing import NamedTuple

from agents.relations.games.picks import Call, Scoring


class Phrase(NamedTuple):
    call: Call
    scoring: Scoring | None
    pattern: re.Pattern[str]


_SLOTS = {
    "team": r"(?P<team>.{1,80}?)",
    "rival": r"(?P<rival>.{1,80}?)",
    "both": r"(?P<both>.{1,160}?)",
    "count": r"(?P<count>[1-9]\d{0,2})",
    "points": r"(?:goals|runs|points)",
    "wins": r"(?:wins?(?: the (?:game|match))?|(?:is|are) winning(?=.* at halftime))",
    "a_goal": r"(?: at least (?:one|1) goal)?",
    "game": r"(?: (?:in|during) (?:this|the) (?:game|match|series))?",
    "half": (
        r"(?: (?:(?P<first>at halftime|(?:in|during) the first half|within the first 45 minutes of regular"
        r" play plus stoppage time)|(?P<second>(?:in|during) the second half"
        r"(?: of regular play plus second-half stoppage time)?)))?"
    ),
    "map": r"(?:map|game) (?P<number>[1-9])",
    "stage": r"(?: in [^,]{1,100}, scheduled for [\w: ]{1,40})?",
    "sets": r"(?:across all sets|in the (?P<first>first) set)",
    "final": r"(?:, based on the final completed score)?",
    "card": r" at [^,]{1,100}, scheduled for \w+ \d+, \d+,",
    "knockout": r"by ko or tko, including referee stoppage, doctor stoppage, or corner stoppage",
    "submission": (
        r"by submission, including tapout, verbal submission, or technical submission"
        r" \(referee stoppage due to a submission hold\)"
    ),
    "decision": r"and the result is determined by the judges' scorecards",
}


def _phrases(scoring: Scoring | None, *wordings: tuple[Call, str]) -> list[Phrase]:
    return [Phrase(call, scoring, re.compile(text.format_map(_SLOTS))) for call, text in wordings]


PHRASES = (
    *_phrases(
        Scoring.POINTS,
        (Call.TOTAL, "{both} (?:combine to score|score a total of) {count} or more {points}{half}{game}"),
        (Call.LEAD, "{team} {wins} by {count} or more {points}{half}"),
        (Call.TEAM_TOTAL, "{team} scores? {count} or more {points}{half}{game}"),
        (Call.BOTH_SCORE, "(?=both |.+ each score)(?:both )?{both} (?:each )?score{a_goal}{half}{game}"),
        (Call.DRAW, "the (?:game|match) (?:ends|finishes) (?:in a draw|in a tie|level){half}"),
    ),
    *_phrases(None, (Call.WINNER, "{team} {wins}(?: against {rival})?{half}{game}")),
    *_phrases(
        Scoring.MAPS,
        (Call.WINNER, "{team} wins? {map}(?: against {rival})?{game}{stage}"),
        (Call.LEAD, "{team} wins? (?:by )?{count} or more (?:maps|games) than {rival}{game}"),
        (Call.TOTAL, "{both} play {count} or more (?:maps|games){game}"),
        (Call.TEAM_TOTAL, "{team} wins? at least {count} (?:map|game)s?{game}"),
        (Call.TEAM_EXACTLY, "{team} wins? exactly {count} (?:map|game)s?{game}"),
    ),
    *_phrases(
        Scoring.SETS,
        (Call.WINNER, "{team} advances against {rival}"),
        (Call.WINNER, "{team} wins the (?P<first>first) set"),
        (Call.LEAD, "{team} wins by {count} or more sets than {rival}{final}"),
        (Call.TOTAL, "the total number of sets completed equals or exceeds {count}"),
        (Call.GAMES, "the total number of games completed {sets} equals or exceeds {count}"),
    ),
    *_phrases(
        Scoring.FIGHT,
        (Call.WINNER, "{team} is officially declared the winner of the fight against {rival}{card}?"),
        (Call.TEAM_KNOCKOUT, "{team} defeats {rival}{card} {knockout}"),
        (Call.KNOCKOUT, "the fight between {both}{card} ends {knockout}"),
        (Call.SUBMISSION, "the fight between {both}{card} ends {submission}"),
        (Call.ROUNDS, "the fight between {both}{card} lasts beyond the listed round threshold"),
        (Call.DISTANCE, "the fight between {both}{card} goes the full scheduled number of rounds {decision}"),
    ),
)
