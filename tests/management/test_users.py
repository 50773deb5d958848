import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from io import StringIO
from threading import Barrier

import pytest
from django.contrib.auth.models import User
from django.core.management import CommandError, call_command
from django.db import connection

from agents.access import credentials, people
from agents.errors import Refused
from agents.strategy import hiring

pytestmark = pytest.mark.usefixtures("bench")


def users(*arguments):
    out = StringIO()
    call_command("users", *arguments, "--json", stdout=out)
    return json.loads(out.getvalue())


def accept(link):
    return credentials.accept(link.split("/")[-2], "a long enough phrase")


def test_a_person_is_invited_promoted_and_removed():
    invited = users("invite", "colleague", "--agent", "trader")
    assert (invited["role"], invited["agents"], invited["joined"]) == ("viewer", ["trader"], False)
    assert invited["link"].startswith("http://127.0.0.1:8000/join/")
    accept(invited["link"])
    assert users("role", "colleague", "approver")["role"] == "approver"
    assert users("unshare", "colleague", "trader")["agents"] == []
    users("remove", "colleague")
    assert [each["name"] for each in users("list")] == ["admin"]


def test_unsharing_takes_away_an_agent_that_the_person_hired(bench):
    hiring.hire(bench.person("approver", shared=False), "theirs")
    assert users("unshare", "approver", "theirs")["agents"] == []


def test_a_newcomer_inherits_nothing_from_a_removed_namesake(bench):
    theirs = hiring.hire(bench.person("ann", shared=False), "theirs")
    for _ in range(2):
        users("remove", "ann")
        assert users("invite", "ann", "--role", "approver")["agents"] == []
    theirs.refresh_from_db()
    assert theirs.owner.username == f"ann (removed, #{theirs.owner_id})"


def test_a_reset_ends_the_persons_tokens():
    issued = users("token", "admin", "--label", "reports")
    assert [(token["name"], token["scope"]) for token in users("tokens")] == [("reports", "write")]
    users("reset", "admin")
    assert credentials.use_token(issued["token"]) is None


@pytest.mark.parametrize("leaving", [("remove", "admin"), ("role", "admin", "viewer")])
def test_the_desk_is_never_left_without_an_admin_who_can_log_in(leaving):
    link = users("invite", "successor", "--role", "admin")["link"]
    with pytest.raises(CommandError, match="only admin"):
        users(*leaving)
    accept(link)
    users(*leaving)


def test_two_admins_cannot_remove_each_other_at_once(bench):
    first, second = (
        accept(users("reset", "admin")["link"]),
        User.objects.create_superuser("second", password="x"),
    )
    together = Barrier(2)

    def remove(actor, user):
        together.wait()
        with suppress(Refused):
            people.remove(actor, user)
        connection.close()

    copies = [User.objects.get(pk=user.pk) for user in (second, first)]
    with ThreadPoolExecutor() as pool:
        list(pool.map(remove, (first, second), copies))
    assert User.objects.filter(is_active=True, is_superuser=True).count() == 1
