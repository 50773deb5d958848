import json
from datetime import UTC, datetime
from decimal import Decimal
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from agents.errors import DutchbookError
from agents.management import base
from agents.management.base import argument, verb

pytestmark = pytest.mark.django_db


class Notes(base.Command):
    @verb("show", "Show a note.", argument("id", type=int))
    def show(self, options):
        self.emit_json({"id": options["id"], "json": options["json"], "by": self.actor(options).username})

    @verb("amounts", "Show amounts.")
    def amounts(self, options):
        at = datetime(2026, 1, 2, tzinfo=UTC)
        self.emit_json([{"cost": Decimal("1E+2"), "agent_id": 3, "count": 3, "at": at}])

    @verb("list", "List notes.")
    def list_notes(self, options):
        self.emit_table(["Question", "Cost"], [["[bold]Rain[/]\x1b[2J?", Decimal("1.50")]], right=["Cost"])

    @verb("fail", "Fail.")
    def fail(self, options):
        raise DutchbookError("The note is gone.")


def run(*args):
    out = StringIO()
    call_command(Notes(), *args, stdout=out)
    return out.getvalue()


@pytest.mark.parametrize(
    "args", [("show", "7", "--json", "--as", "trader"), ("--json", "--as", "trader", "show", "7")]
)
def test_shared_flags_work_before_and_after_the_verb(args, django_user_model):
    django_user_model.objects.create_user("trader")
    assert json.loads(run(*args)) == {"id": "7", "json": True, "by": "trader"}


def test_the_first_admin_acts_by_default(django_user_model):
    django_user_model.objects.create_user("trader")
    django_user_model.objects.create_superuser("first")
    django_user_model.objects.create_superuser("second")
    assert json.loads(run("show", "7")) == {"id": "7", "json": False, "by": "first"}


def test_a_deactivated_user_cannot_act(django_user_model):
    django_user_model.objects.create_superuser("former", is_active=False)
    with pytest.raises(CommandError, match="no active user named 'former'"):
        run("show", "7", "--as", "former")


def test_json_has_ids_and_amounts_as_strings():
    assert json.loads(run("amounts")) == [
        {"cost": "100", "agent_id": "3", "count": 3, "at": "2026-01-02T00:00:00+00:00"}
    ]


def test_a_table_shows_market_text_without_obeying_it():
    table = run("list")
    assert "[bold]Rain[/]" in table
    assert "\x1b" not in table


def test_a_failure_becomes_a_message():
    with pytest.raises(CommandError, match="The note is gone"):
        run("fail")
