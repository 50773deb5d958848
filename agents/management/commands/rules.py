from pathlib import Path

from agents.access import permissions
from agents.errors import Refused
from agents.management import base
from agents.management.base import Options, argument, verb
from agents.management.output import printable
from agents.models import Rule
from agents.reports.rules import RuleReport
from agents.risk import rule_files, rule_text, rules
from agents.risk.rule_text import ADDRESS
from agents.strategy import rule_preview

AGENT = argument("--agent", default="", help="a name or an id (default: all agents)")
WHICH = (
    argument("--tag"),
    argument("--event", help="an id, a slug or an address"),
    argument("--market", help="an id, a slug or an address"),
    argument("--feed", default="", help="needed only while the desk has several"),
    AGENT,
)
DRY_RUN = argument("--dry-run", action="store_true", help="show what would change, and change nothing")


class Command(base.Command):
    help = "Read and change rules. Without --tag, --event or --market, a verb acts on the global rule."

    @verb("list", "Show every rule, with the fields that it sets.")
    def list_(self, options: Options) -> None:
        self._show(options, list(rules.visible(self.actor(options))))

    @verb(
        "get",
        "Show the values in force, and the rule that each comes from.",
        argument("--market", help="an id, a slug or an address"),
        argument("--agent", help="not needed while you have only one"),
    )
    def get(self, options: Options) -> None:
        actor = self.actor(options)
        values = rules.effective(actor, permissions.get_agent(actor, options["agent"]), options["market"])
        if options["json"]:
            self.emit_json(values)
        else:
            self.emit_table(
                ["Field", "Value", "From"], [(row.field, row.value, row.source) for row in values]
            )

    @verb(
        "set", "Set fields of a rule.", argument("values", nargs="+", metavar="FIELD=VALUE"), *WHICH, DRY_RUN
    )
    def set_(self, options: Options) -> None:
        actor, rule = self.actor(options), self._rule(options)
        for pair in options["values"]:
            name, equals, text = pair.partition("=")
            if not equals:
                raise Refused(f"Write {pair!r} as FIELD=VALUE, such as max_trade=500.")
            setattr(rule, _settable(name), rule_text.parse(name, text))
        for warning in filter(None, rules.warnings([rule])):
            self.stderr.write(printable(warning))
        if not options["dry_run"]:
            self._show(options, [rules.save(actor, rule)])
            return
        rules.validate(rule)
        effects = rule_preview.effects(actor, [rule])
        if options["json"]:
            self.emit_json({"changes": rules.changes(rule), "effects": effects})
            return
        self.stdout.write(
            printable(f"The {rule} would change: {'; '.join(rules.changes(rule)) or 'nothing'}.")
        )
        rows = [(effect.agent, effect.opportunity, effect.before, effect.after) for effect in effects]
        self.emit_table(["Agent", "Opportunity or position", "Now", "Then"], rows)

    @verb(
        "clear",
        "Make fields of a rule inherit again.",
        argument("fields", nargs="+", metavar="FIELD"),
        *WHICH,
    )
    def clear(self, options: Options) -> None:
        names = [_settable(name) for name in options["fields"]]
        self._show(options, [rules.clear(self.actor(options), self._rule(options), names)])

    @verb("delete", "Delete a rule.", *WHICH)
    def delete(self, options: Options) -> None:
        rules.delete(self.actor(options), rule := self._rule(options))
        if options["json"]:
            self.emit_json({"deleted": str(rule)})
        else:
            self.stdout.write(printable(f"Deleted the {rule}."))

    @verb(
        "export", "Print the rules as a file.", argument("--format", choices=["csv", "yaml"], default="csv")
    )
    def export(self, options: Options) -> None:
        if options["json"]:
            self.list_(options)
            return
        write = rule_files.export_csv if options["format"] == "csv" else rule_files.export_yaml
        self.stdout.write(write(rules.visible(self.actor(options))), ending="")

    @verb("import", "Add or change rules from a CSV or YAML file.", argument("file", type=Path), DRY_RUN)
    def import_(self, options: Options) -> None:
        data = rule_files.read(options["file"])
        imported = rule_files.import_rules(self.actor(options), data, dry_run=options["dry_run"])
        if options["json"]:
            self.emit_json(
                [{"rule": str(i.rule), "changes": i.changes, "warning": i.warning} for i in imported]
            )
            return
        for each in imported:
            self.stdout.write(
                printable(f"{each.rule}: {'; '.join(each.changes) or 'unchanged'}. {each.warning}")
            )
        self.stdout.write("This was a dry run: nothing was changed." if options["dry_run"] else "Imported.")

    def _rule(self, options: Options) -> Rule:
        scopes = [
            (scope, options[scope]) for scope in ("tag", "event", "market") if options[scope] is not None
        ]
        if len(scopes) > 1:
            raise Refused("A rule has one scope. Give one of --tag, --event and --market.")
        scope, target = scopes[0] if scopes else ("", "")
        return rules.locate(self.actor(options), scope, target, options["feed"], options["agent"])

    def _show(self, options: Options, shown: list[Rule]) -> None:
        stated = [RuleReport(rule).data for rule in shown]
        if options["json"]:
            self.emit_json(stated)
            return
        rows = [
            (
                rule.pk,
                rule,
                ", ".join(f"{name}={text}" for name, text in values.items() if name not in ("id", *ADDRESS)),
            )
            for rule, values in zip(shown, stated, strict=True)
        ]
        self.emit_table(["Id", "Rule", "Sets"], rows)


def _settable(name: str) -> str:
    column = rule_text.require_column(name)
    if column in ADDRESS:
        raise Refused(f"{column} says which rule is meant. Use --tag, --event, --market, --feed or --agent.")
    return column
