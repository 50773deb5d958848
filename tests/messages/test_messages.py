import copy
import re
from decimal import Decimal
from pathlib import Path

import pytest
from django.utils import translation

from agents import messages
from agents.errors import Refused
from agents.messages import Code
from agents.messages.access import ACTIONS
from agents.messages.rules import RuleChange
from agents.messages.safety import Unsafe
from agents.models import AgentEvent, KillSwitch
from agents.platform import clock, events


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


def test_a_list_is_joined_by_semicolons_on_request():
    change = RuleChange.ONE_IMPORTED(rule="rule", changes=["one", STALE])
    assert messages.load(messages.store(change)) == f"The rule: one; {STALE}."


def test_every_action_that_a_permission_is_asked_for_can_be_translated():
    call = re.compile(r'(?:require\w*|_changing_people)\(\s*(?:actor|[\w.()]+),[^"()]*"([a-z]+ [^"]+)"')
    sources = (path for folder in ("agents", "dashboard", "project") for path in Path(folder).rglob("*.py"))
    asked = {action for path in sources for action in call.findall(path.read_text())}
    assert "approve a trade" in asked
    assert asked - set(ACTIONS) == set()


def test_a_halt_reason_is_cut_to_one_line_and_keeps_its_code_where_it_fits(db):
    KillSwitch.objects.create(reason=STALE, created_at=clock.now())
    assert KillSwitch.objects.get(reason__code=Unsafe.STALE_BOOK).reason == STALE
    KillSwitch.objects.update(reason=Unsafe.STALE_BOOK(question="Rain\n" * 1000))
    reason = KillSwitch.objects.get().reason
    assert (len(reason), "\n" in reason) == (1000, False)
