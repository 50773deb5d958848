# ruff: noqa: E501
import csv
import io
from decimal import Decimal

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from agents.errors import DutchbookError
from agents.markets.market import Event
from agents.models import AgentEvent, Rule
from agents.risk import rule_files, rule_text, rules
from agents.risk.rulebook import FIELDS

PLAIN = "scope,target,max_trade,min_return,min_profit,decision\ntag,sports,1000,5,0.25,watch\n"
SAME = {
    "plain": PLAIN,
    "old line ends": PLAIN.replace("\n", "\r"),
    "semicolons": "scope;target;max_trade;min_return;min_profit;decision\r\ntag;sports;1.000;5 %;0,25;watch\r\n",
    "units": 'Scope,Target,Max trade ($),Min. return (%),MinProfit,Decision basis\nTAG,Sports,"$1,000",5%,$.25,Watch',
    "a title": 'Rules: May,,,\n,,,\n"Drawn up on 1, May"\n' + PLAIN + ",,,,,\n",
    "excel's hint": "sep=;\nscope;target;max_trade;min_return;min_profit;decision\ntag;sports;1\u00a0000,00 $;5;0,25;watch",
    "tabs": PLAIN.replace(",", "\t"),
    "padding": ' scope , target , max_trade, min_return, min_profit, decision,\n tag , "sports" , 1e3, 5.0, .25, watch,',
    "binary noise": PLAIN.replace("0.25", "0.25000000000000001"),
    "yaml": "rules:\n- {scope: tag, target: sports, max_trade: 1000, min_return: 5%, min_profit: 0.25, decision: watch}",
    "bare yaml": "Scope: tag\nTarget: sports\nMax trade: $1,000\nmin_return: 5\nmin_profit: .25\ndecision: WATCH",
}


def load(bench, text, encoding="utf-8", dry_run=False):
    return rule_files.import_rules(bench.admin, text.encode(encoding), dry_run=dry_run)


def snapshot():
    return list(Rule.objects.order_by("pk").values("scope", "target", "feed", "agent", "note", *FIELDS))


def test_a_file_reads_the_same_however_it_was_saved(bench):
    for name, text in SAME.items():
        for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"):
            [imported] = load(bench, text, encoding, dry_run=True)
            rule = imported.rule
            read = (rule.scope, rule.target, rule.max_trade, rule.min_return, rule.min_profit, rule.decision)
            assert read == ("tag", "sports", 1000, 5, Decimal("0.25"), "watch"), (name, encoding)
    assert Rule.objects.count() == 1


def test_an_error_names_its_cell_and_changes_nothing(bench):
    before = snapshot()
    good = "scope;target;max_trade\ntag;first;5\n"
    for text, message in {
        good + "tag;second;1,500": "Line 3, max_trade: '1,500' could mean 1500 or 1.5",
        good + "tag;second;5%": "Line 3, max_trade: '5%' has the wrong unit",
        good + "tag;second;lots": "Line 3, max_trade: 'lots' is not a number",
        good + "tag;second;NaN": "is not a number",
        good + "tag;second;-5": "Line 3: max_trade: Ensure this value is greater",
        good + "tag;second;1e40": "Line 3: max_trade",
        good + "tag;First;6": "Line 3: the rule for tag first is already set on line 2",
        good + "team;second;6": "Line 3: 'team' is not a scope",
        good + "market;5,11E+05;6": "has lost digits",
        good + 'tag;"second;6': "Line 3: a quoted cell does not end",
        "scope,target,max_trade\ntag,x,1,000": "Line 2: '000' is under no header",
        "scope,target,min_return\ntag,x,0.05": "could mean 0.05% or 5%",
        "scope,target,max_exposure\ntag,x,5": "only a global rule can set it",
        "scope,target,max_trad\ntag,x,5": "Did you mean max_trade?",
        "scope,agent,max_trade\nglobal,nobody,5": "has no agent nobody",
        "scope: global\nmax_trade: 5\nmax_trade: 6": "Line 3: each field takes one plain value, once",
        "scope,agent,max_trade\nglobal,All,5": "has no agent All. For a rule that covers all agents, name none",
        "scope,max_trade\nglobal,n/a": "Line 2, max_trade: 'n/a' is not a value",
        "scope,max_trade\nglobal": "Line 2: it ends before max_trade",
        "scope,max_trade\nglobal,1 0": "is not a number",
        "scope,profit_floor (%)\nglobal,0.8": "could mean 0.8% or 80%",
        "scope,profit_floor\nglobal,1": "could mean 1% or 100%",
        "scope,target," + ",".join(map(str, range(100_000))): "Line 1 has 100,002 columns",
        "scope: global\n" + "".join(f"c{number}: 1\n" for number in range(300)): "200 columns",
        "scope,target\n" + "tag,x\n" * 50_001: "at most 50,000 rules",
        f"- note: &long {'x' * 10_000}\n" + "- note: *long\n" * 200: "aliases written out",
        "rules: " + "[" * 100_000: "not valid YAML",
        "rules: [unclosed": "not valid YAML",
        "scope,target\n": "holds no rules",
        "": "No header row",
        "PK\x03\x04": "Save the sheet as CSV",
    }.items():
        with pytest.raises(DutchbookError) as refusal:
            load(bench, text)
        assert message in str(refusal.value), text
    assert snapshot() == before


def test_an_empty_cell_inherits_and_a_missing_column_is_left_alone(bench):
    load(bench, "scope,max_trade\nglobal,")
    assert Rule.objects.values_list("max_trade", "max_exposure").get() == (None, 5000)


def test_a_column_of_ones_own_is_skipped_with_a_warning(bench):
    [imported] = load(bench, "scope,max_trade,Checked by\nglobal,5,the desk")
    assert (imported.rule.max_trade, imported.warning) == (
        5,
        "Not fields of a rule, and skipped: Checked by.",
    )


def test_an_id_that_a_spreadsheet_took_for_a_number_is_restored(bench):
    for written in ('"511,525"', "511525.00", "'511525", "https://polymarket.com/event/x/511525?tid=2"):
        [imported] = load(bench, f"scope,target\nmarket,{written}", dry_run=True)
        assert (imported.rule.target, "does nothing yet" in imported.warning) == ("511525", True)


@pytest.mark.parametrize("export", [rule_files.export_csv, rule_files.export_yaml])
def test_an_export_reads_back_the_same(bench, export):
    values = {"min_return": Decimal("0.5"), "min_profit": Decimal("1.125"), "trade_in_play": False}
    bench.rule(
        "tag", "no", bench.agent, note="=1+1; 'naïve'\nsecond line", allowed_bases="venue person", **values
    )
    before, text = snapshot(), export(Rule.objects.order_by("pk"))
    Rule.objects.exclude(scope="global").delete()
    Rule.objects.update(max_trade=1, position_days=3)
    load(bench, text)
    assert snapshot() == before


def test_exported_text_cannot_become_a_formula(bench):
    notes = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "  =1"]
    for number, note in enumerate(notes):
        bench.rule("tag", f"t{number}", note=note)
    rows = list(csv.DictReader(io.StringIO(rule_files.export_csv(Rule.objects.order_by("pk")))))
    assert [row["note"] for row in rows[1:]] == [f"'{note}" for note in notes]


@pytest.mark.parametrize(
    ("column", "text", "value"),
    [
        ("max_trade", "1,000", 1000),
        ("max_trade", "1.234,50", Decimal("1234.5")),
        ("max_trade", "1'234.50", Decimal("1234.5")),
        ("max_trade", "1,00,000", 100_000),
        ("min_profit", "0,125", Decimal("0.125")),
        ("min_return (%)", "0.5", Decimal("0.5")),
        ("position_days", "30 days", 30),
        ("position_days", "30.0", 30),
        ("trade_in_play", "TRUE", True),
        ("trade_in_play", " ", None),
        ("max_trade", "1 000.50", Decimal("1000.5")),
        ("max_trade", "1,000.00", 1000),
        ("max_trade", "1 250,000", 1250),
        ("max_trade", "1.000.000", 10**6),
        ("max_trade", "1,250E+03", 1250),
        ("allowed_bases", "Venue, structure and person", "venue structure person"),
    ],
)
def test_typed_values(column, text, value):
    assert rule_text.parse(column, text) == value


@pytest.mark.parametrize("column", ["max_trade", "trade_in_play", "allowed_bases", "decision"])
@pytest.mark.parametrize("text", ["n/a", "#N/A", "-", "None", "null", "/"])
def test_only_an_empty_value_inherits(column, text):
    with pytest.raises(DutchbookError, match="leave it empty"):
        rule_text.parse(column, text)


def test_yamls_null_inherits_as_an_empty_cell_does(bench):
    load(bench, "max_trade: null\nmax_exposure: ~\nmax_daily_loss:\nnote: 'null'")
    limits = Rule.objects.values_list("max_trade", "max_exposure", "max_daily_loss", "note")
    assert limits.get() == (None, None, None, "null")


@pytest.mark.parametrize("name", ["All", "None", "-", "null"])
def test_an_agent_or_a_tag_may_have_any_name(bench, name):
    agent = bench.hire(name)
    bench.rule(agent=agent, max_trade=9)
    bench.rule("tag", "none", agent, max_trade=8)
    before = snapshot()
    for export in (rule_files.export_csv, rule_files.export_yaml):
        assert not any(each.changes for each in load(bench, export(Rule.objects.all())))
    assert snapshot() == before


def test_an_unknown_tag_and_a_tiny_profit_floor_bring_a_warning(bench):
    bench.list("match", event=Event("cup", tags=("sports",)))
    bench.watch()
    imported = load(bench, "scope,target,profit_floor\ntag,Sports,80\ntag,sprots,80\nevent,cup,0.8%")
    assert [each.warning for each in imported] == [
        "",
        "The catalogue of demo has no tag sprots, so this rule does nothing yet.",
        "With a profit_floor of 0.8%, almost all of a quoted profit may slip away.",
    ]


def test_an_import_keeps_each_rules_history_and_needs_no_more_queries_for_more_rules(bench):
    def queries(count, **options):
        rows = "".join(f"market,m{number},{count}\n" for number in range(count))
        with CaptureQueriesContext(connection) as captured:
            load(bench, f"scope,target,max_trade\n{rows}", **options)
        return [query["sql"].split()[0] for query in captured]

    assert set(queries(30, dry_run=True)) - {"DECLARE"} == {"SELECT"}
    assert len(queries(2)) == len(queries(30))
    history = Rule.objects.get(target="m0").history.values_list("history_type", "max_trade", "history_user")
    assert list(history) == [("~", 30, bench.admin.pk), ("+", 2, bench.admin.pk)]
    assert Rule.history.filter(scope="market").count() == 32
    assert AgentEvent.objects.latest("pk").message.endswith("max_trade from empty to 30. And 20 more.")


def test_an_import_does_not_undo_a_change_made_while_it_read_the_file(bench, monkeypatch):
    monkeypatch.setattr(rules, "require_author", lambda *arguments: bench.rule(max_exposure=300))
    with pytest.raises(DutchbookError, match="Import it again"):
        load(bench, "scope,max_trade\nglobal,5")
    assert Rule.objects.values_list("max_trade", "max_exposure").get() == (2000, 300)
