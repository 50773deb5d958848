from agents.models import Agent, Rule
from agents.risk import presets
from agents.risk.rulebook import FIELDS, Rulebook
from dashboard.rule_wording import LABELS
from tests.dashboard.reading import text_of


def test_every_field_has_a_label():
    assert sorted(LABELS) == sorted(FIELDS)


def test_each_value_in_force_is_shown_with_where_it_comes_from(admin, client, bench):
    bench.race()
    bench.watch()
    own = bench.rule(agent=bench.agent, max_trade=500)
    bench.rule("event", "race", max_trade=50)
    bench.rule("market", "market-race-a", decision="watch")
    page = admin.get("/rules/")
    assert f"/admin/agents/rule/{own.pk}/change/" in page.text
    for line in (
        "Largest trade $500 This agent",
        "Most in one event $1,000 All agents",
        "Least return Not set",
        "Event Event race Largest trade: $50 · All agents",
        "Market Will race-a happen? When to trade: Watch only",
    ):
        assert line in text_of(page)
    assert "Largest trade $50 Event" in text_of(admin.get("/rules/", {"q": "race-b"}))
    assert "nowhere" in text_of(admin.get("/rules/", {"q": "nowhere"}))

    bench.rule("tag", "secret", agent=bench.agent, max_trade=7)
    bench.hire("shared")
    client.force_login(bench.person("viewer", "viewer"))
    page = client.get("/rules/").text
    assert ("Largest trade" in page, "/admin/" in page, "secret" in page) == (True, False, False)


def test_a_preset_changes_one_agent_and_replaces_the_last_one_whole(admin, bench):
    other, agent = bench.agent, bench.hire("mine")
    bench.rule(agent=agent, approval_amount=300)
    start = Rulebook(agent).in_force()

    def use(name, capital=10_000):
        return admin.post(f"/agents/{agent.pk}/presets/{name}/", {"capital": capital}).status_code

    for preset, promised in presets.in_force_with_each(agent).items():
        assert (use(preset), Rulebook(agent).in_force()) == (200, promised)
        assert admin.get("/rules/").text.count("In use") == 1
    assert use("cautious") == 200
    now = Rulebook(agent).in_force()
    assert (now.max_trade, now.max_exposure, now.max_lock_up_days, now.approval_amount) == (100, 500, 30, 300)
    assert Rulebook(other).in_force().max_trade == 2000
    assert Rule.history.latest().history_user == bench.admin
    assert (use("balanced"), Rulebook(agent).in_force()) == (200, start)

    Agent.objects.filter(pk=agent.pk).update(capital=50_000)
    assert (use("active"), use("reckless", 50_000), Rulebook(agent).in_force()) == (409, 404, start)
