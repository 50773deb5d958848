"""Each kind of person against each row of commands.txt."""

import re
from io import StringIO

from django.core.management import CommandError, call_command, get_commands, load_command_class

from project.overview import OUR_APPS
from tests.entry_points.table import PEOPLE, entry_points, faults, undone

ENTRY_POINTS = entry_points("commands.txt")
REFUSAL = re.compile(r"Only an (approver|admin) may|among the agents of|has no (agent|token)|no active user")


def attempt(entry, things, person):
    out = StringIO()
    with undone() as writes:
        try:
            call_command(*entry.filled(things).split(), "--as", person, stdout=out, stderr=out)
        except CommandError as error:
            if not error.__cause__:  # Not the desk's refusal, but a malformed row.
                raise
            return not REFUSAL.search(str(error)), writes, out.getvalue() + str(error)
    return True, writes, out.getvalue()


def test_every_command_and_verb_has_a_row():
    commands = {
        name: load_command_class(app, name) for name, app in get_commands().items() if app in OUR_APPS
    }
    existing = {f"{name} {verb}".strip() for name, each in commands.items() for verb in each._verbs() or [""]}
    listed = {" ".join(entry.text.split()[:words]) for entry in ENTRY_POINTS for words in (1, 2)}
    missing = sorted(existing - listed)
    assert not missing, f"Say in tests/entry_points/commands.txt who may use {missing}."


def test_each_command_admits_exactly_the_people_of_its_row(things, visitors):
    found = [
        fault
        for entry in ENTRY_POINTS
        for person in (PEOPLE if entry.least != "shell" else ())
        for fault in faults(entry, person, *attempt(entry, things, person))
    ]
    assert not found, "\n".join(found)
