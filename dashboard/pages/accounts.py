"""The monthly statement, and the records as CSV."""

from dataclasses import astuple, replace
from datetime import datetime
from itertools import chain

from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, StreamingHttpResponse
from django.urls import path
from django.utils.text import slugify
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache

from agents.access import permissions
from agents.errors import NotFound, Refused
from agents.models import Agent
from agents.money import CENT, ZERO
from agents.portfolio import exports, statements
from dashboard.downloads import csv_response
from dashboard.page import Page
from dashboard.regions import Context, Region
from dashboard.view_state import ViewState, view_state_of

FILES = {
    "fills": (_("Fills"), _("Every match, with its price, fee, approver and transaction.")),
    "disposals": (_("Disposals"), _("Every sale and redemption, with its dates, cost and proceeds.")),
    "ledger": (_("Ledger"), _("Every posting of cash and shares.")),
    "trades": (_("Trades"), _("Every trade, with its expected and actual profit.")),
    "statements": (_("Statements"), _("The statement, a row for each month.")),
}


def _month(agent: Agent, text: str) -> datetime:
    if found := next((month for month in statements.months(agent) if f"{month:%Y-%m}" == text), None):
        return found
    raise NotFound(gettext("This agent has no statement for that month."))


def statement(view: ViewState) -> Context:
    months, asked = statements.months(view.agent), view.query.get("month", "")
    month = _month(view.agent, asked) if asked else months[0]
    drawn = statements.of(view.agent, month)
    return {
        "statement": drawn,
        # As dates, because a template would move a time into the viewer's zone, and so into another month.
        "month": month.date(),
        "months": [each.date() for each in months],
        # Rounding each line to the cent could make them add up to something else.
        "exact": any(amount % CENT for amount in astuple(replace(drawn, fees_paid=ZERO))[1:]),
        "files": FILES,
        "years": statements.profit_by_year(view.agent),
    }


@login_required
@never_cache
def download(request: HttpRequest, agent_id: int, name: str) -> StreamingHttpResponse:
    try:
        agent = permissions.get_agent(view_state_of(request, {}).user, agent_id)
        if month := request.GET.get("month") or None:
            _month(agent, month)
        period = exports.Period.named(request.GET.get("year"), month)
        chunks = exports.csv_chunks(name, [agent], period)
    except (NotFound, Refused) as error:
        raise Http404(str(error)) from error
    # The mark makes Excel read the file as UTF-8.
    marked = chain(["\N{BYTE ORDER MARK}"], chunks)
    return csv_response(marked, slugify(agent.name), agent.funds, name, period.name)


page = Page("accounts/page.html", (Region("statement", "accounts/statement.html", statement, ("position",)),))

urlpatterns = [
    path("accounts/", page, name="accounts"),
    path("agents/<int:agent_id>/exports/<slug:name>.csv", download, name="export"),
]
