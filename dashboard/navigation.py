"""The six places of the menu, and the pages that each has as tabs."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from django.utils.functional import Promise
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from dashboard.view_state import ViewState


@dataclass(frozen=True)
class Tab:
    url_name: str
    label: str | Promise
    shown: Callable[[ViewState], bool] = lambda view: True


@dataclass(frozen=True)
class Place:
    """An entry of the menu. It opens on its first tab."""

    # A symbol in static/dashboard/icons.svg.
    icon: str
    label: str | Promise
    tabs: tuple[Tab, ...]

    def has(self, url_name: str) -> bool:
        return any(tab.url_name == url_name for tab in self.tabs)


PLACES = (
    Place("inbox", _("Inbox"), (Tab("inbox", _("Inbox")),)),
    Place(
        "opportunities",
        _("Opportunities"),
        (
            Tab("opportunities", _("Opportunities")),
            Tab("markets", _("Markets")),
        ),
    ),
    Place("positions", _("Positions"), (Tab("positions", _("Positions")),)),
    Place(
        "research",
        _("Research"),
        (
            Tab("relations", _("Relations")),
            Tab("reviews", _("Reviews")),
            Tab("investigator", _("Investigator")),
            Tab("backtests", _("Backtests")),
        ),
    ),
    Place(
        "reports",
        _("Reports"),
        (
            Tab("overview", _("Overview")),
            Tab("history", _("History")),
            Tab("speed", _("Speed")),
            Tab("accounts", _("Accounts")),
        ),
    ),
    Place(
        "settings",
        _("Settings"),
        (
            Tab("agent", _("Agent")),
            Tab("rules", _("Rules")),
            Tab("wallet", _("Wallet")),
            Tab("alerts", _("Alerts")),
            Tab("rehearsal", _("Rehearsal"), lambda view: bool(view.chosen and view.chosen.can_rehearse)),
            Tab("people", _("People"), lambda view: view.is_admin),
            Tab("security", _("Security")),
            Tab("admin:index", pgettext_lazy("site", "Admin"), lambda view: view.user.is_staff),
        ),
    ),
)


def place_of(url_name: str, view: ViewState) -> Place | None:
    """The place that has this page, with only the tabs that the user is shown."""
    place = next((place for place in PLACES if place.has(url_name)), None)
    return place and replace(place, tabs=tuple(tab for tab in place.tabs if tab.shown(view)))
