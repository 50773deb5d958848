"""The brackets of how many times one account posts."""

from agents.relations.dates import DAY, MONTH, YEAR
from agents.relations.phrasebook import LINK, MOMENT, NAME, RESOLVES
from agents.relations.phrasebooks.common import ASKED_OF, RANGE

QUESTIONS = (
    rf"will {ASKED_OF} post {RANGE} (?:tweets|truth social posts)"
    rf" (?P<period>from {DAY} to {DAY}|in {MONTH} {YEAR})",
)
CONDITIONS = (
    rf"{RESOLVES} according to the number of times (?P<poster_name>{NAME}) \((?P<account>@\w{{1,30}})\) posts"
    rf" on (?:x|truth social) (?P<window>from {MOMENT} to {MOMENT}|during the month of {MONTH} {YEAR})",
)
# Whichever posts count, the count is a whole number.
SHARED = (
    r"for the purposes of this market only main feed posts quote posts and reposts will count",
    r"replies will not count towards the total(?: - however replies (?:which are recorded )?on the main feed"
    rf"(?: such as {LINK})? will be counted by the tracker)?",
    r"deleted posts will count as long as they remain available long enough to be captured by the tracker"
    r" \(~5 minutes\)",
    r"community reposts which are not counted by the tracker (?:will )?not count toward the total",
    rf"the resolution source for this market is the '?post counter'? figure for posts found at {LINK}",
    r"individual posts can be viewed by clicking export data",
    r"if the tracker does not update correctly in accordance with the rules (?:x|truth social) itself"
    r" may be used as a secondary resolution source",
)
