import sys
from decimal import Decimal
from pathlib import Path
from typing import Any

from django.conf import settings

from agents.access import permissions
from agents.errors import DutchbookError, NotFound, Refused
from agents.execution import syncing
from agents.execution.wallet import allowances, differences, funding, summary
from agents.management import base
from agents.management.arguments import amount
from agents.management.base import Options, argument, verb
from agents.management.output import printable
from agents.messages import durations
from agents.models import Agent
from agents.money import dollars, plain, total
from agents.ops.trial import report, running
from agents.ops.trial.planning import Round
from agents.platform import clock
from agents.strategy import converting, going_live

AGENT = argument("--agent", help="a name or an id; not needed while you have only one live agent")


class Command(base.Command):
    help = "Go live, sign approvals, run a trial, book differences, and list what the wallet holds."

    @verb(
        "go-live",
        "Hire an agent that trades real money from POLY_FUNDER_ADDRESS.",
        argument("name"),
        argument("--allocation", type=amount, required=True, metavar="USD", help="the cash that it may use"),
        argument(
            "--approval",
            type=amount,
            metavar="USD",
            help="the spending cap, or a plain wallet's allowances (default: 1000)",
        ),
        argument("--confirm", metavar="WORDS", help=f'"{going_live.CONFIRMATION}"; otherwise you are asked'),
        argument("--without-alerts", action="store_true", help="go live although no alert channel works"),
    )
    def go_live(self, options: Options) -> None:
        allocation = options["allocation"]
        question = (
            f"This desk has never run against the real venue, and you could lose all {dollars(allocation)}.\n"
            f'Type "{going_live.CONFIRMATION}" to go live: '
        )
        confirmation = options["confirm"] or self._ask(question)
        agent = going_live.go_live(
            self.actor(options),
            options["name"],
            allocation,
            confirmation,
            approval_amount=options["approval"],
            without_alerts=options["without_alerts"],
        )
        self._done(options, agent, f"{agent} is hired. `dutchbook wallet show` says what it needs next.")

    @verb("show", "Show the wallet as it was last read, and any request that waits for a signature.", AGENT)
    def show(self, options: Options) -> None:
        state = summary.state(self._agent(options))
        if options["json"]:
            self.emit_json(state)
            return
        self.stdout.write(printable(f"{state['agent']} is {state['lifecycle']}. {state['problem']}".strip()))
        if state["checked_at"]:
            self._show_balances(state)
        if state["differences"]:
            self.stdout.write(printable("\n".join(["", *state["differences"]])))
            effect = "Nothing opens" if state["short"] else "Trading goes on, but `audit` fails"
            self.stdout.write(f"{effect} until that is booked: dutchbook wallet book")
        if state["request"]:
            self._show_request(state["request"])

    @verb(
        "update-approval",
        "Ask for a new spending cap, or for a plain wallet's allowances to be set anew.",
        argument("--amount", type=amount, metavar="USD", help="default: the last bound"),
        AGENT,
    )
    def update_approval(self, options: Options) -> None:
        allowances.update(self.actor(options), agent := self._agent(options), options["amount"])
        state = summary.state(agent)
        if options["json"]:
            self.emit_json(state)
        elif state["request"]:
            self._show_request(state["request"])

    @verb("sign", "Have the server's key sign an approval request.", argument("request", type=int), AGENT)
    def sign(self, options: Options) -> None:
        request = allowances.sign_on_server(
            self.actor(options), agent := self._agent(options), options["request"]
        )
        self._done(options, agent, f"{request} has gone to the orders worker.")

    @verb(
        "trial",
        "Buy, sell, merge and convert with a few dollars, check each result, and write a report.",
        argument(
            "--budget",
            type=amount,
            default=running.DEFAULT_BUDGET,
            metavar="USD",
            help="the most to lose on spreads and fees (default: %(default)s)",
        ),
        argument("--report", type=Path, metavar="PATH", help="a new file (default: one in the home)"),
        argument("--yes", action="store_true", help="do not ask first"),
        AGENT,
    )
    def trial(self, options: Options) -> None:
        actor, agent, budget = self.actor(options), self._agent(options), options["budget"]
        rounds = running.prepare(actor, agent, budget)
        if not options["json"]:
            self._show_rounds(rounds)
        cost = (
            f"The trial trades the wallet's money, and should lose {dollars(total(r.loss for r in rounds))}."
        )
        if not options["yes"] and self._ask(f"{cost}\nStart it? [y/N] ").lower() not in ("y", "yes"):
            raise Refused(f"{cost} Nothing was traded. To start it without being asked, add --yes.")
        path = options["report"] or settings.DUTCHBOOK_HOME / f"trial-{clock.now():%Y%m%d-%H%M%S}.txt"
        try:
            file = path.open("x", encoding="utf-8")
        except OSError as error:
            raise Refused(f"Nothing was traded, as {path} cannot be created: {error.strerror}.") from None
        findings = []
        with file:
            try:
                for finding in running.Trial(actor, agent, budget).run(rounds):
                    findings.append(finding)
                    if not options["json"]:
                        self.stdout.write(finding.as_text())
            finally:
                file.write(report.as_text(agent, findings))
        if options["json"]:
            checks = list(map(report.redact, findings))
            self.emit_json({"ok": report.passed(findings), "report": str(path), "checks": checks})
        if not report.passed(findings):
            raise DutchbookError(f"The trial did not pass. Its report, which holds no secret, is {path}.")
        if not options["json"]:
            self.stdout.write(f"\nThe trial passed. Its report, which holds no secret, is {path}.")

    @verb(
        "allocate", "Change how much of the wallet's cash the agent has.", argument("usd", type=amount), AGENT
    )
    def allocate(self, options: Options) -> None:
        funding.allocate(self.actor(options), agent := self._agent(options), options["usd"])
        self._done(options, agent, f"The allocation of {agent} is {dollars(options['usd'])}.")

    @verb(
        "book",
        "Book a difference between the wallet and the ledger.",
        argument("--yes", action="store_true", help="do not ask first"),
        AGENT,
    )
    def book(self, options: Options) -> None:
        actor, agent = self.actor(options), self._agent(options)
        funding.require_live_admin(actor, agent, "book a difference")
        syncing.reconcile(agent)
        agent.refresh_from_db()
        found = printable("\n".join(summary.state(agent)["differences"]))
        if (
            found
            and not options["yes"]
            and self._ask(f"{found}\nBook it? [y/N] ").lower() not in ("y", "yes")
        ):
            raise Refused(f"{found}\nNothing was booked. To book it without being asked, add --yes.")
        differences.book(actor, agent, agent.differences)
        self._done(options, agent, f"{found}\nThat is now booked.")

    @verb(
        "convert", "Switch neg-risk converting on or off.", argument("switch", choices=["on", "off"]), AGENT
    )
    def convert(self, options: Options) -> None:
        converting.allow_converting(
            self.actor(options), agent := self._agent(options), options["switch"] == "on"
        )
        self._done(options, agent, f"Converting is {options['switch']} for {agent}.")

    @verb("holdings", "List all that the wallet holds, the desk's and external. It needs no key.", AGENT)
    def holdings(self, options: Options) -> None:
        held = summary.holdings(self._address(options))
        if options["json"]:
            self.emit_json(held)
            return
        figures = ["Desk's shares", "External shares", "Value"]
        rows = (
            [row.title, row.outcome, plain(row.own), plain(row.external), _money(row.value)] for row in held
        )
        self.emit_table(["Market", "Outcome", *figures], rows, right=figures)

    @verb(
        "history",
        "List the wallet's trades, redemptions and deposits, newest first. It needs no key.",
        argument("--all", action="store_true", help="not only the latest"),
        AGENT,
    )
    def history(self, options: Options) -> None:
        address, read = self._address(options), {""}
        moves, cursor = summary.history(address)
        while options["all"] and cursor not in read:
            read.add(cursor)
            older, cursor = summary.history(address, cursor)
            moves += older
        if options["json"]:
            self.emit_json(moves)
            return
        rows = (
            [
                *(f"{move.happened_at:%Y-%m-%d %H:%M}", "external" if move.external else "desk", move.kind),
                *(move.title, move.outcome, move.shares, _money(move.amount)),
            ]
            for move in moves
        )
        figures = ["Shares", "Amount"]
        self.emit_table(["Time (UTC)", "By", "What", "Market", "Outcome", *figures], rows, right=figures)

    def _show_rounds(self, rounds: list[Round]) -> None:
        rows = (
            [each, each.quote.markets[0].question, dollars(each.quote.max_cost), dollars(each.loss)]
            if each.quote
            else [each, "(no market allows it)", "", ""]
            for each in rounds
        )
        self.emit_table(["Check", "Market", "Buys for", "Loses"], rows, right=["Buys for", "Loses"])
        self.stdout.write("")

    def _show_balances(self, state: dict[str, Any]) -> None:
        self.stdout.write(f"{state['kind_label']} {state['address']} holds {dollars(state['cash'])} in pUSD.")
        self.stdout.write(f"That was read {durations.in_words(clock.now() - state['checked_at'])} ago.")
        if (expected := state["expected_cash"]) is not None:
            self.stdout.write(f"It is out of date: the ledger now expects {dollars(expected)}.")
        self.stdout.write(
            f"Allocation {dollars(state['allocation'])}, free {dollars(state['free_cash'])}, "
            f"external {dollars(state['external_cash'])}."
        )
        if state["spending_cap"] is not None:
            self.stdout.write(f"Of its spending cap, {dollars(state['allowance'])} is left.")
        self.stdout.write("")
        rows = (
            [
                each["name"],
                "unlimited" if each["unlimited"] else _money(each["amount"]),
                "given" if each["given"] else "missing",
            ]
            for each in state["grants"]
        )
        self.emit_table(["Approval", "Left", "State"], rows, right=["Left"])

    def _show_request(self, request: dict[str, Any]) -> None:
        self.stdout.write(printable(f"\nRequest {request['id']} is {request['status']}. {request['reason']}"))
        for step in request["steps"]:
            self.stdout.write(f"  {step['text']}\n    {step['contract']}.{step['call']}")
        if request["unlimited"]:
            self.stdout.write(
                f"  Let the desk spend {dollars(request['amount'])} before it asks again\n"
                "Polymarket's relayer accepts only unlimited allowances, so the desk keeps this cap itself. "
                "It binds the desk, and not the contracts."
            )
        if request["status"] == "waiting":
            self.stdout.write(f"To sign it with the server's key: dutchbook wallet sign {request['id']}")

    def _live_agents(self, options: Options) -> list[Agent]:
        if options["agent"]:
            return [permissions.get_agent(self.actor(options), options["agent"])]
        agents = list(permissions.visible_agents(self.actor(options)).filter(funds=Agent.Funds.LIVE))
        if len(agents) > 1:
            raise NotFound(f"Say which with --agent: {', '.join(map(str, agents))}.")
        return agents

    def _agent(self, options: Options) -> Agent:
        for agent in self._live_agents(options):
            return agent
        raise NotFound("There is no live agent. See `dutchbook wallet go-live --help`.")

    def _address(self, options: Options) -> str:
        if address := summary.address_for(self.actor(options), next(iter(self._live_agents(options)), None)):
            return address
        raise NotFound("There is no wallet to show. An admin can name one in POLY_USER_WALLET_ADDRESS.")

    def _ask(self, question: str) -> str:
        """Prompt for a line of input, which is empty where there is no terminal."""
        if not sys.stdin.isatty():
            return ""
        self.stderr.write(question, str, ending="")
        return sys.stdin.readline().strip()

    def _done(self, options: Options, agent: Agent, message: str) -> None:
        if options["json"]:
            agent.refresh_from_db()
            self.emit_json(summary.state(agent))
        else:
            self.stdout.write(message)


def _money(value: Decimal | None) -> str:
    return "" if value is None else dollars(value)
