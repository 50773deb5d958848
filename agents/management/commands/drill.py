from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from agents.management import base
from agents.management.panel import add_panel_options, load_markets, market_ids, panel_for, pick
from agents.management.progress import Progress
from agents.panel import drills
from agents.panel.drills import DrillError, Game, Plan, Score
from agents.panel.settings import Settings
from agents.panel.state import State


class Command(base.Command):
    help = "Plant spies among the panel's seats, and report how well it finds them."
    needs_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "path",
            metavar="PATH",
            type=Path,
            nargs="?",
            help="a recording to take rules from (default: bare words)",
        )
        parser.add_argument(
            "--markets", metavar="ID,ID,...", type=market_ids, help="play only on these markets"
        )
        usual = Plan()
        parser.add_argument("--games", type=int, default=usual.games, help="default: %(default)s")
        parser.add_argument("--seats", type=int, help=f"default: {usual.seats}, or one for each of --markets")
        parser.add_argument("--spies", type=int, default=usual.spies, help="default: %(default)s")
        parser.add_argument("--seed", type=int, default=usual.seed, help="the same seed deals the same games")
        add_panel_options(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        progress, panel = Progress(self.stderr), panel_for(options)
        games, ended = _deal(options, panel.settings, progress), list[State]()
        with progress.stage("play", "Playing"):
            for number, game in enumerate(games, 1):
                progress.show(f"Playing game {number} of {len(games)}")
                ended.append(panel.run(game.setup))
        for notice in dict.fromkeys(state["fallback"] for state in ended if state["fallback"]):
            progress.note(notice)
        played = [_played(game, state) for game, state in zip(games, ended, strict=True)]
        if options["json"]:
            self.emit_json({"score": drills.score(ended), "games": played})
        else:
            self._print(played, drills.score(ended))

    def _print(self, played: list[dict[str, Any]], score: Score) -> None:
        rows = (
            [
                " → ".join(game["swap"]),
                ", ".join(game["spies"]),
                ", ".join(game["eliminated"]),
                game["ending"],
            ]
            for game in played
        )
        self.emit_table(["Swap", "Spies", "Eliminated", "Ending"], rows)
        self.stdout.write(
            f"\nOf {score.games}, the others won {score.others_won}, the spies won {score.spies_won}, "
            f"and {score.undecided} were undecided.\n"
            f"False eliminations: {score.false_eliminations}.\n"
            f"Seats that knew their own role: {score.knew_their_role} of {score.seats}, "
            f"and {score.spies_who_knew} of the {score.spies} spies."
        )
        if score.fell_back:
            self.stdout.write(f"{score.fell_back} fell back to workflow, and say nothing about the model.")


def _deal(options: base.Options, settings: Settings, progress: Progress) -> list[Game]:
    path, ids = options["path"], options["markets"]
    seats = options["seats"] if options["seats"] is not None else len(ids) if ids else Plan().seats
    plan = Plan(options["games"], seats, options["spies"], options["seed"])
    if path is None:
        if ids is not None:
            raise DrillError("--markets needs the PATH of the recording that holds them.")
        return drills.word_games(plan, settings)
    markets = load_markets(path, progress)
    return drills.rule_games(plan, settings, markets if ids is None else pick(markets, ids, path))


def _played(game: Game, state: State) -> dict[str, Any]:
    return {
        "swap": game.swap,
        "markets": game.setup["markets"],
        "spies": game.setup["spies"],
        "eliminated": [each["seat"] for each in state["eliminations"]],
        "winner": state["winner"] or None,
        "ending": state["ending"],
    }
