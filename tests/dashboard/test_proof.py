import html
import re
from dataclasses import replace
from decimal import Decimal

from django.utils import translation
from django.utils.translation import gettext

from agents import messages
from agents.arbitrage.basket import Leg
from agents.marketdata import confirmation, trust
from agents.marketdata.wording import READERS, reason_of
from agents.markets.market import Outcome, Side
from agents.messages.relations import Meaning
from agents.models import AgentEvent
from agents.relations import readers
from agents.relations.relation import Basis, Kind, Relation
from dashboard import wording
from dashboard.charts import depth
from dashboard.pages import group
from tests.dashboard.reading import text_of
from tests.factories import book, market


def test_the_proof_names_each_outcome_and_what_it_pays(admin, bench):
    bench.race()
    text = text_of(admin.get(f"/inbox/{bench.cycle()[0].pk}/"))
    assert "Will race-a happen? Yes $100.00 +$10.00" in text
    assert "Will race-b happen? Yes $100.00 +$10.00" in text
    assert "None of these happens $200.00 +$110.00" in text
    assert "Profit is $10.00; the rule asks for $0.10.Passed" in text


def test_the_proof_leads_to_each_relation_on_its_page_of_the_group(admin, bench, monkeypatch):
    monkeypatch.setattr(group, "PAGE_SIZE", 1)
    for name, bid, ask in (("title", "0.10", "0.12"), ("final", "0.60", "0.62"), ("semi", "0.48", "0.50")):
        bench.list(name, bid, ask, event=name)
    bench.watch()
    for pair in (("title", "final"), ("final", "semi")):
        relation = Relation(Kind.IMPLIES, tuple(map(Outcome, pair)), reason="One round follows another.")
        confirmation.confirm(bench.admin, bench.stored, relation)
    proof = admin.get(f"/inbox/{bench.cycle()[0].pk}/").text
    [address] = re.findall(r'href="([^"]+)">If “Will final happen\?” resolves Yes, then “Will semi', proof)
    page = admin.get(html.unescape(address))
    assert "Relation 2 is picked out." in text_of(page)
    assert "2. The first implies the second Will final happen? YesWill semi happen? Yes" in text_of(page)
    assert f'id="{address.partition("#")[2]}" class="chosen"' in page.text


def test_a_relation_is_worded_in_the_language_of_whoever_reads_it(bench):
    bench.race()
    bench.watch()
    row = bench.stored.relations.get()
    trust.distrust(bench.admin, row)
    assert messages.has(AgentEvent.objects.get(kind="relation.distrusted").message, Meaning.AT_MOST_ONE)
    assert reason_of(row.relation) == row.reason
    with translation.override("zh-hans"):
        assert reason_of(row.relation) == gettext("At most one market of a neg-risk event resolves YES.")
        assert reason_of(replace(row.relation, basis=Basis.PERSON, reason="Rivals.")) == "Rivals."
    assert READERS.keys() == {reader.name for each in readers.READERS for reader in each}


def test_each_leg_is_shown_on_its_book_as_that_is_now(admin, bench):
    bench.race()
    [trade] = bench.cycle()
    bench.price("race-a", {"0.55": 30, "0.50": 500}, "0.57")
    text = text_of(admin.get(f"/inbox/{trade.pk}/books/"))
    assert "Buy 100 No, limit 45¢: $45.00, fee $0.00 Best 45¢ 30 within the limit" in text


def test_a_failed_read_is_never_drawn_as_a_book(admin, bench):
    bench.race()
    [trade] = bench.cycle()
    bench.feed.down = True
    text = text_of(admin.get(f"/inbox/{trade.pk}/books/"))
    assert "The feed is down." in text
    assert "empty" not in text


def test_a_sale_is_drawn_on_the_bids():
    leg = Leg("1", Side.YES, Decimal(100), Decimal("0.40"), Decimal(41), Decimal(0))
    drawn = depth.draw(book(1, {"0.42": 50, "0.40": 70, "0.30": 900}, "0.9"), leg, is_buy=False)
    assert (drawn.best, drawn.within_limit) == (Decimal("0.42"), 120)


def differences(*rules):
    texts = wording.compare([market(number, rules=text) for number, text in enumerate(rules)])
    return [[words.strip() for words, differs in text.runs if differs] for text in texts]


def test_words_that_differ_are_marked_in_both_texts():
    assert differences("It closes at noon today.", "It closes at midnight today.") == [["noon"], ["midnight"]]


def test_a_clause_that_one_text_lacks_leaves_a_mark_there():
    rules = [
        "Goals count, but not own goals.",
        "Goals count, but not goals.",
        "Goals count, but not own goals.",
    ]
    assert differences(*rules) == [["own"], ["‸"]]


def test_markets_with_the_same_rules_share_one_unmarked_text():
    assert differences("The same.", "The same.") == [[]]
