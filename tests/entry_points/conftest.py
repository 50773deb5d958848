import pytest
from django.contrib.auth.models import User
from django.core.cache import cache
from django.test import Client

from agents.access import credentials
from agents.models import Fill
from agents.panel.drills import Plan
from agents.research import drills
from tests.backtest.results import finished_backtest
from tests.dashboard.mishaps import fail_a_leg
from tests.entry_points.table import PRIVATE
from tests.research.investigator.moves import placeholders


@pytest.fixture
def things(bench, tmp_path):
    """What the tables' placeholders stand for."""
    position = bench.hold(f"{PRIVATE}held")
    broken = fail_a_leg(bench, f"{PRIVATE}broken")
    bench.race(f"{PRIVATE}waiting")
    [trade] = bench.cycle()
    assert PRIVATE in trade.title
    bystander = bench.person("bystander", "viewer")
    (tmp_path / "rules.csv").write_text("scope,max_trade\nglobal,5\n")
    drill = drills.start(bench.admin, bench.stored, Plan(games=1), "workflow", bare_words=True)
    return {
        "agent": bench.agent.pk,
        "trade": trade.pk,
        "broken": broken.pk,
        "order": broken.orders.first().pk,
        "fill": Fill.objects.first().pk,
        "position": position.pk,
        "opportunity": trade.opportunity_id,
        "market": f"{PRIVATE}waiting-a",
        "relation": bench.stored.relations.last().pk,
        "reader": bench.stored.suspended_readers.create(reader="candles", created_at=bench.time).pk,
        "backtest": finished_backtest(bench).pk,
        "drill": drill.pk,
        "review": drill.games.get().pk,
        "rule": bench.rule(agent=bench.agent, max_trade=900).pk,
        "event": trade.events.first().pk,
        "token": credentials.issue_token(bench.admin, bystander, "reports")[0].pk,
        "link": credentials.new_link(bystander).split("/")[-2],
        **placeholders(bench, f"{PRIVATE}held-a", f"{PRIVATE}waiting-a"),
        "file": tmp_path / "rules.csv",
    }


@pytest.fixture
def visitors(bench, things):
    """For each kind of person, the cookies of their browser and the secret of their token."""
    cache.clear()  # It holds the throttle's counts.
    users = [
        bench.admin,
        bench.person("approver"),
        bench.person("outsider", shared=False),
        bench.person("viewer", "viewer"),
        User.objects.create_superuser("removed"),
    ]
    found = {"nobody": ("", "")}
    for user in users:
        (browser := Client()).force_login(user)
        cookie = "; ".join(f"{name}={each.value}" for name, each in browser.cookies.items())
        found[user.username] = (cookie, credentials.issue_token(bench.admin, user, "test")[1])
    # Even with the session and the token left behind, which a real removal deletes.
    User.objects.filter(username="removed").update(is_active=False)
    return found
