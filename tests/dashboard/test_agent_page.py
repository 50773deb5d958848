from datetime import timedelta

from agents.models import Agent
from agents.strategy import hiring
from dashboard.charts import graph
from tests.dashboard.reading import text_of

HIRING = {
    "name": "second",
    "feed": "demo",
    "funds": "paper",
    "capital": "2500",
    "mode": "auto",
    "interval": "30",
}


def test_hiring_starts_an_agent_and_switches_to_it(admin, bench):
    address = admin.post("/agents/hire/", HIRING)["Location"]
    bench.work()
    agent = Agent.objects.get(name="second")
    assert (agent.capital, agent.mode, agent.interval) == (2500, "auto", timedelta(seconds=30))
    assert "second Running" in text_of(admin.get(address))


def test_a_refused_hiring_says_why_and_keeps_what_was_typed(admin):
    response = admin.post("/agents/hire/", HIRING | {"funds": "live"})
    assert response.context["form"].non_field_errors()
    assert 'value="second"' in response.content.decode()
    assert Agent.objects.count() == 1


def test_an_agent_is_run_fired_and_hired_again(admin, bench):
    def press(button):
        assert admin.post(f"/agents/{bench.agent.pk}/{button}/").status_code == 200
        bench.work()
        return bench.agent.lifecycle, bench.agent.last_run["command"]

    assert press("check-allowances") == ("running", "update_approval")
    assert press("run") == ("running", "cycle")
    assert press("fire") == ("stopped", "fire")
    assert "Hire again" in text_of(admin.get("/agent/"))
    assert press("rehire") == ("running", "cycle")


def test_settings_are_saved_or_refused_by_name(admin, bench):
    address, values = f"/agents/{bench.agent.pk}/adjust/", {"mode": "manual", "max_iterations": "0"}
    assert text_of(admin.post(address, values | {"interval": "0"})).startswith("Seconds between cycles:")
    admin.post(address, values | {"interval": "90", "continuous": "on"})
    bench.work()
    assert (bench.agent.mode, bench.agent.interval.seconds, bench.agent.auto_redeem) == ("manual", 90, False)


def test_a_stale_form_does_not_put_an_agent_back_into_auto(admin, bench):
    def opened():
        return {field.name: field.value() for field in admin.get("/agent/").context["form"]}

    address = f"/agents/{bench.agent.pk}/adjust/"
    hiring.adjust(bench.admin, bench.agent, mode="auto")
    stale = opened()
    hiring.adjust(bench.admin, bench.agent, mode="manual")
    assert "mode is now manual" in text_of(admin.post(address, stale | {"interval": "90"}))
    bench.cycle()
    assert (bench.agent.mode, bench.agent.interval.seconds) == ("manual", 5)
    admin.post(address, opened() | {"interval": "90"})
    bench.work()
    assert (bench.agent.mode, bench.agent.interval.seconds) == ("manual", 90)


def test_a_halt_shows_with_its_reason_until_it_is_lifted(admin, bench):
    for prefix, words in (("", "The desk is halted."), (f"/agents/{bench.agent.pk}", "trader is halted.")):
        admin.post(f"{prefix}/halt/")
        assert f"{words} Halted by admin." in text_of(admin.get("/positions/"))
        admin.post(f"{prefix}/resume/")
        assert "halted" not in text_of(admin.get("/positions/"))


def test_the_drawing_follows_the_path_of_the_last_run(bench):
    bench.cycle()
    drawing = graph.draw(bench.agent.last_run)
    ran = [node.name for node in drawing.nodes if node.ran]
    assert ran == ["start", *(step["node"] for step in bench.agent.last_run["path"]), "end"]
    assert sum(taken for _, taken in drawing.edges) == len(ran) - 1


def test_no_badge_calls_an_agent_running_while_the_desk_is_halted(admin, bench):
    for action, running in (("halt", 0), ("resume", 2)):
        admin.post(f"/{action}/")
        assert admin.get("/agent/").text.count(">Running<") == running
