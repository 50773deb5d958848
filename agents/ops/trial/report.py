"""A trial's findings as a file that is safe to show to anyone."""

import re
from collections.abc import Sequence
from dataclasses import replace
from importlib.metadata import version

from agents.models import Agent
from agents.ops.doctor import Finding
from agents.platform import clock
from agents.venues.polymarket.contracts import describe_chain

# Web addresses, which may hold a provider's key; keys, signatures, hashes and wallets; and API keys.
SECRET = re.compile(
    r"\w+://\S+|(?:0x)?[0-9a-f]{40,}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE
)
# What these checks find is nobody else's business.
PRIVATE = ("address", "location", "cash", "gas")


def passed(findings: Sequence[Finding]) -> bool:
    """Whether nothing failed and something was traded, which is when there is an audit."""
    statuses = {finding.check: finding.status for finding in findings}
    return "failed" not in statuses.values() and statuses.get("audit") == "ok"


def redact(finding: Finding) -> Finding:
    found = "(left out)" if finding.check in PRIVATE else SECRET.sub("[hidden]", finding.found)
    return replace(finding, found=found)


def as_text(agent: Agent, findings: Sequence[Finding]) -> str:
    heading = [
        f"Dutchbook wallet trial: {'passed' if passed(findings) else 'not passed'}",
        f"{clock.now():%Y-%m-%d %H:%M} UTC, polymarket-client {version('polymarket-client')}",
        f"{agent.wallet.get_kind_display()} on {describe_chain(agent.chain_id)}",
    ]
    return "\n".join([*heading, "", *(redact(finding).as_text() for finding in findings), ""])
