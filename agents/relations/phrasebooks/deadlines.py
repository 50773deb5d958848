"""Ladders of deadlines for something that stays done: a launch, a listing, a release, a departure."""

from agents.relations.phrasebook import NAME, RESOLVES, Phrasebook
from agents.relations.phrasebooks.common import (
    A_LINK,
    ASKED_OF,
    ASKED_WHEN,
    BY_A_DEADLINE,
    OTHERWISE_NO,
    SOURCE_WORDS,
    SOURCES,
    YES_IF,
)

# Each verb names a moment, which later events cannot take back. A state, such as "is open", is none.
_HAPPENS = (
    r"(?P<deed>launch(?:es)? (?:a|its) (?:governance )?token|(?:performs? an )?airdrop"
    r"|ipo|completes an initial public offering(?: \(ipo\))?|go(?:es)? live on mainnet"
    r"|(?:re)?opens?(?: to the public)?|resigns?|files? for bankruptcy"
    r"|(?:be|is) (?:released|arrested|indicted|pardoned|signed into law)"
    r"|(?:model )?is made available to the general public)"
)
_FALLS_SHORT = r"(?:announcements|rumou?rs|leaks|trial runs|previews|testnets?|a closed beta|private access)"

TOKEN_TERMS = (
    r"the token must be (?:(?:actively|publicly|and) ){0,3}transferable and tradable"
    r"(?: to be considered a launch)?",
    rf"{_FALLS_SHORT}(?: (?:and|or) (?:any form of )?{_FALLS_SHORT})?(?: alone)? (?:do|does|will) not"
    r" (?:count|qualify|suffice)",
)

PHRASEBOOK = Phrasebook(
    questions=(rf"will {ASKED_OF} {_HAPPENS} {ASKED_WHEN}",),
    conditions=(
        rf"{YES_IF} (?:the )?(?P<subject_name>{NAME})(?: \((?P<full_name>{NAME})\))?{A_LINK}(?: officially)?"
        rf" {_HAPPENS} {BY_A_DEADLINE}(?: as confirmed by (?P<proof_words>[^;]{{1,120}}))?",
    ),
    harmless=(OTHERWISE_NO,),
    shared=(
        *TOKEN_TERMS,
        r"the ipo (?:refers to|means) the first sale of stock by the (?:listed )?company to the public"
        r"(?: on any recognized stock exchange)?",
        rf"if (?P<target_name>{NAME}) is acquired by another company that is already public {RESOLVES} no",
        *SOURCES,
    ),
    vocabulary=SOURCE_WORDS,
)
