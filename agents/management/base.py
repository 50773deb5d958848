"""What all of Dutchbook's commands share: `--json`, `--as`, verbs, tables and clean failures."""

import argparse
import json
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

from django.core.management.base import BaseCommand, CommandError, CommandParser

from agents.errors import DutchbookError
from agents.management.output import jsonable, print_table

if TYPE_CHECKING:
    from django.contrib.auth.models import User

Options = dict[str, Any]
Argument = tuple[tuple[str, ...], dict[str, Any]]
Method = TypeVar("Method", bound=Callable[..., None])


@dataclass(frozen=True)
class Verb:
    name: str
    help: str
    arguments: tuple[Argument, ...]


def argument(*names: str, **options: Any) -> Argument:
    """One argument of a verb, written as for `ArgumentParser.add_argument`."""
    return names, options


def verb(name: str, help: str, *arguments: Argument) -> Callable[[Method], Method]:
    """Make a method one of its command's verbs.

    @verb("approve", "Approve a pending trade.", argument("id", type=int))
    def approve(self, options: Options) -> None: ...
    """

    def mark(method: Method) -> Method:
        vars(method)["verb"] = Verb(name, help, arguments)
        return method

    return mark


class Command(BaseCommand):
    """Declare verbs with `@verb`, or write `add_arguments` and `handle` as in any Django command."""

    needs_database = True
    prints_json = True
    requires_system_checks = []
    suppressed_base_arguments = {
        "--force-color",
        "--no-color",
        "--pythonpath",
        "--settings",
        "--verbosity",
        "--version",
    }

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        parser = super().create_parser(prog_name, subcommand, **kwargs)
        self._add_shared_flags(parser)
        parser.set_defaults(json=False, actor=None)
        if verbs := self._verbs():
            subparsers = parser.add_subparsers(dest="verb", required=True, title="verbs")
            for name, method in verbs.items():
                subparser = subparsers.add_parser(name, help=method.verb.help, description=method.verb.help)
                self._add_shared_flags(subparser)
                for names, options in method.verb.arguments:
                    subparser.add_argument(*names, **options)
        return parser

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            if not self.needs_database:
                return super().execute(*args, **options)
            from agents.management.database import ready_database

            with ready_database():
                return super().execute(*args, **options)
        except DutchbookError as error:
            raise CommandError(str(error)) from error

    def handle(self, *args: Any, **options: Any) -> None:
        self._verbs()[options["verb"]](self, options)

    def actor(self, options: Options) -> "User":
        """The user that `--as` names, or else the first admin."""
        from agents.management.database import find_actor

        return find_actor(options.get("actor"))

    def emit_json(self, data: object) -> None:
        self.stdout.write(json.dumps(jsonable(data)))

    def emit_table(
        self,
        columns: Sequence[str],
        rows: Iterable[Sequence[object]],
        *,
        title: str | None = None,
        right: Collection[str] = (),
    ) -> None:
        """Print a table. The columns named in `right` hold figures, and are aligned right."""
        print_table(self.stdout, columns, rows, title=title, right=right)

    def _verbs(self) -> dict[str, Any]:
        return {member.verb.name: member for member in vars(type(self)).values() if hasattr(member, "verb")}

    def _add_shared_flags(self, parser: argparse.ArgumentParser) -> None:
        # With a default of its own, a verb's parser would undo a flag that was given before the verb.
        unset = argparse.SUPPRESS
        if self.prints_json:
            parser.add_argument(
                "--json", action="store_true", default=unset, help="print JSON and nothing else"
            )
        if self.needs_database:
            parser.add_argument(
                "--as",
                dest="actor",
                metavar="USER",
                default=unset,
                help="who acts (default: the first admin)",
            )
