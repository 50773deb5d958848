import copy
from decimal import Decimal

import pytest
from django.utils import translation

from agents import messages
from agents.errors import Refused
from agents.messages import Code
from agents.messages.safety import Unsafe
from agents.models import AgentEvent
from agents.platform import events


class Sample(Code):
    COST = "{who} may spend {cost:money} for {profit:at_least}, or {share:.0%}. {why}"


STALE = Unsafe.STALE_BOOK(question="Rain {0}?")
COST = Sample.COST(who="Ada", cost=Decimal("1234.567"), profit=Decimal("1.999"), share=0.25, why=STALE)
WORDS = 'Ada may spend $1,234.57 for $1.99, or 25%. The book of "Rain {0}?" is stale.'


def test_a_message_is_text_that_keeps_its_code():
    for kept in (COST, str(Refused(COST)), copy.deepcopy(COST), messages.load(messages.store(COST))):
        assert (kept, kept.code, messages.has(kept, Unsafe.STALE_BOOK)) == (WORDS, Sample.COST, True)
    assert not messages.has(COST, Unsafe.IN_PLAY)


def test_joining_leaves_out_what_is_empty():
    assert messages.join("", STALE).code is Unsafe.STALE_BOOK
    assert messages.join(STALE, "", "Later.") == f"{STALE} Later."
    assert messages.join("", "") == ""


def test_rows_are_found_by_code_and_by_their_words(db):
    for message in (COST, STALE, "The book is stale."):
        events.record(None, "desk.sample", message)

    assert AgentEvent.objects.filter(message__code=Unsafe.STALE_BOOK).count() == 2
    assert AgentEvent.objects.get(message__code=Sample.COST).message == WORDS
    assert AgentEvent.objects.filter(message__icontains="is stale").count() == 3


@pytest.mark.parametrize("text", ["A sentence of an earlier release.", messages.store(COST), '{"code":"'])
def test_plain_text_stays_text_whatever_it_looks_like(db, text):
    events.record(None, "desk.sample", text)

    assert AgentEvent.objects.get().message == text


def test_a_retired_code_shows_the_english_that_it_had():
    assert messages.load(messages.store(COST).replace("sample.cost", "sample.gone")) == WORDS


def test_a_message_is_worded_for_its_reader_whoever_stored_it(db):
    with translation.override("zh-hans"):
        events.record(None, "desk.sample", Unsafe.IN_PLAY(question="Final"))
        assert "is in play" not in AgentEvent.objects.get().message
    assert AgentEvent.objects.get().message == '"Final" is in play.'
