"""What the `review` and `drill` commands share."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, get_args

from django.conf import settings
from django.core.management.base import CommandParser

from agents.management.base import Options
from agents.management.progress import Progress
from agents.management.recordings import loading, report_skipped
from agents.markets.files import InputError
from agents.markets.market import Market
from agents.markets.recording import read_markets
from agents.panel.settings import Mode, read_settings

if TYPE_CHECKING:
    from agents.panel.graph import Panel


def add_panel_options(parser: CommandParser) -> None:
    parser.add_argument("--mode", choices=get_args(Mode), help="how every seat behaves (default: as set)")
    parser.add_argument("--config", metavar="FILE", type=Path, help="the panel's settings, as YAML")


def panel_for(options: Options) -> "Panel":
    chosen = read_settings(options["config"] or settings.PANEL_FILE).in_mode(options["mode"])
    from agents.panel.graph import Panel

    return Panel(chosen, settings.MODEL_ENDPOINT)


def load_markets(path: Path, progress: Progress) -> list[Market]:
    with loading(progress):
        listing = read_markets(path, lambda part: progress.show(f"Reading {part.name}"))
    report_skipped(progress, listing.skipped)
    return listing.markets


def market_ids(text: str) -> list[str]:
    return list(dict.fromkeys(text.replace(",", " ").split()))


def pick(markets: Sequence[Market], ids: Sequence[str], path: Path) -> list[Market]:
    known = {market.id: market for market in markets}
    if not ids:
        raise InputError("--markets needs market ids with commas between them.")
    if missing := [key for key in ids if key not in known]:
        raise InputError(f"{path} has no market {', '.join(missing)}.")
    return [known[key] for key in ids]
