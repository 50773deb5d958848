import json
from io import StringIO
from unittest import mock

import pytest
from django.core.management import CommandError, call_command

from agents.management.commands import audit
from agents.portfolio import reconciliation
from agents.venues.broker import BrokerError
from tests.exchange.matching import Fate
from tests.execution.orders.conftest import Race


def incomplete_audit(*flags):
    with pytest.raises(CommandError, match="The audit is incomplete"):
        call_command("audit", *flags, stdout=(out := StringIO()))
    return out.getvalue()


def test_an_audit_does_not_agree_with_a_venue_that_it_could_not_compare(live, monkeypatch):
    monkeypatch.setattr(audit, "PATIENCE_SECONDS", 0)
    race = Race(live)
    race.go(Fate(delayed=2))
    assert f"not compared with the venue. Its balances are being moved by {race.trade}." in incomplete_audit()
    live.finish(race.trade)
    with mock.patch.object(reconciliation, "compare", side_effect=BrokerError("No answer.")):
        report = json.loads(incomplete_audit("--json"))
    assert (report["ok"], report["differences"]) == (False, [])
    assert "No answer." in report["not_compared"][0]
    call_command("audit", stdout=(out := StringIO()))
    assert out.getvalue().startswith("Everything agrees.")
