"""Reads the tables of who may use what, and says what each kind of person should meet."""

import re
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from django.db import connection, transaction

RANKS = {"anyone": 0, "viewer": 1, "approver": 2, "admin": 3}
# The outsider is an approver with whom the agent is not shared. The removed one was an admin.
PEOPLE = {"nobody": 0, "removed": 0, "viewer": 1, "outsider": 2, "approver": 2, "admin": 3}
PLACEHOLDER = re.compile(r"\{(\w+)\}")
OF_NO_AGENT = {"link", "token", "file"}
# In the name of every market and event of the agent, so that a leak shows.
PRIVATE = "private-"
BOOKKEEPING = ("django_session", "last_used_at")


@dataclass(frozen=True)
class EntryPoint:
    least: str
    needs_code: bool
    text: str

    def admits(self, person):
        names_the_agent = set(PLACEHOLDER.findall(self.text)) - OF_NO_AGENT
        return PEOPLE[person] >= RANKS[self.least] and not (person == "outsider" and names_the_agent)

    def filled(self, things=None):
        return PLACEHOLDER.sub(lambda name: str(things[name[1]] if things else 1), self.text)


def entry_points(name):
    lines = Path(__file__).with_name(name).read_text().splitlines()
    rows = (line.split(maxsplit=2) for line in lines if line and not line.startswith("#"))
    return [EntryPoint(least, {"code": True, "-": False}[code], text) for least, code, text in rows]


@contextmanager
def undone():
    """Rolls back afterwards, and yields the statements that changed something."""
    writes = []

    def note(execute, sql, *arguments):
        if sql.startswith(("INSERT", "UPDATE", "DELETE")) and not any(word in sql for word in BOOKKEEPING):
            writes.append(sql)
        return execute(sql, *arguments)

    with transaction.atomic(), connection.execute_wrapper(note):
        yield writes
        transaction.set_rollback(True)


def faults(entry, person, admitted, writes, shown):
    if admitted != entry.admits(person):
        yield f"{entry.text}: {person} was {'let in' if admitted else 'refused'}"
    if writes and not admitted:
        yield f"{entry.text}: {person} was refused, but only after {writes[0][:60]}"
    if PRIVATE in shown and person in ("nobody", "removed", "outsider"):
        yield f"{entry.text}: {person} saw the agent's markets"
