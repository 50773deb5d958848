from django.utils.translation import gettext_noop

from agents.messages.message import Code


class RuleName(Code):
    """How a rule is named in other messages."""

    GLOBAL = gettext_noop("global rule")
    SCOPED = gettext_noop("rule for {scope:word} {target}")
    OF_AGENT = gettext_noop("{rule} of {agent}")
    NO_BOUND = gettext_noop("no bound")
    BUILT_IN = gettext_noop("built in")


class RuleChange(Code):
    """Changes to rules."""

    CAUSED_NEVER = gettext_noop(
        "{count} rules say never, so {agent} will not open in those markets again. {note}"
    )
    CAUSED_ALWAYS = gettext_noop("{count} rules say always, so {agent} will keep that position. {note}")
    ADDED_BECAUSE = gettext_noop("Added because {actor} asked to {kind:word} {title} ({trade}).")
    UNDONE = gettext_noop("{actor} removed the rules of {trade}.")
    IMPORTED = gettext_noop("{actor} imported rules. {rules}")
    ONE_IMPORTED = gettext_noop("The {rule}: {changes:list}.")
    AND_MORE = gettext_noop("And {count:,} more.")
    CHANGED = gettext_noop("{actor} changed the {rule}: {changes:list}.")
    DELETED = gettext_noop("{actor} deleted the {rule}.")
    FIELD = gettext_noop("{field} from {old} to {new}")
    EMPTY = gettext_noop("empty")
    ADDED_EMPTY = gettext_noop("added, with every field empty")


class RuleProblem(Code):
    """Why a rule, or a file of rules, is refused or looks mistaken."""

    UNKNOWN_BASIS = gettext_noop("{given} is not a basis. Use {bases}.")
    DUPLICATE = gettext_noop("There is already a rule for this scope. Change that one instead.")
    GLOBAL_TARGET = gettext_noop("A global rule has no target.")
    GLOBAL_FEED = gettext_noop("A global rule covers every feed. Name an agent to narrow it.")
    ACCOUNT_WIDE = gettext_noop("This covers the whole account, so only a global rule can set it.")
    NO_TARGET = gettext_noop("Say which {scope:word} this rule is for.")
    NO_FEED = gettext_noop("Say which feed the {scope:word} belongs to.")
    OTHER_FEED = gettext_noop("{agent} trades on {own}, not on {other}.")
    NOTHING_TO_UNDO = gettext_noop("{trade} has no rules to undo.")
    SAVED_MEANWHILE = gettext_noop("Someone saved a rule while the file was being read. Import it again.")
    FILE_TOO_LARGE = gettext_noop("A rules file may be at most 1 MiB.")
    WORKBOOK = gettext_noop("This is a workbook or an archive. Save the sheet as CSV, and import that.")
    TOO_MANY = gettext_noop("A file may hold at most {rules:,} rules and {columns} columns.")
    ALIASES_TOO_LARGE = gettext_noop("A rules file may be at most 1 MiB, with its YAML aliases written out.")
    EMPTY_FILE = gettext_noop("The file holds no rules.")
    UNREADABLE = gettext_noop("{path} cannot be read: {cause}.")
    SKIPPED_COLUMNS = gettext_noop("Not fields of a rule, and skipped: {columns}.")
    UNKNOWN_SCOPE = gettext_noop("{given} is not a scope. Use {scopes}.")
    UNKNOWN_TARGET = gettext_noop(
        "The catalogue of {feed} has no {scope:word} {target}, so this rule does nothing yet."
    )
    LOW_FLOOR = gettext_noop("With a profit_floor of {floor}, almost all of a quoted profit may slip away.")
    UNKNOWN_PRESET = gettext_noop("There is no preset called {name}.")
    PRESET_RESIZED = gettext_noop("The agent's capital has changed, and the presets with it. Look again.")
    GLOBAL_STAYS = gettext_noop(
        "The global rule holds the desk's limits, and cannot be deleted. Clear its fields instead."
    )
    SEVERAL_MARKETS = gettext_noop("{address} names {count} markets. Choose one of: {ids}.")
    NO_SUCH_RULE = gettext_noop("There is no {rule}.")
    NO_SUCH_AGENT = gettext_noop("{error} For a rule that covers all agents, name none.")
    UNKNOWN_FEED = gettext_noop("{name} does not name one feed. This desk has: {feeds}.")
    WHICH_FEED = gettext_noop("Say which feed the rule is for. This desk has: {feeds}.")
