from agents.models.agents import Agent, AgentCommand, Heartbeat, KillSwitch
from agents.models.alerts import (
    AlertChannel,
    AlertPreferences,
    ChatBot,
    ChatCard,
    ChatInvitation,
    Service,
    Topic,
)
from agents.models.backtests import Backtest, JobStatus, RecordingJob
from agents.models.candidates import Candidate, CandidateSearch, MarketVector
from agents.models.catalogue import StoredFeed, StoredGroup, StoredMarket
from agents.models.events import AgentEvent
from agents.models.guarding import AgentGuard, Attempt
from agents.models.investigations import Critique, Investigation, InvestigationStatus, InvestigationStep
from agents.models.ledger import CASH, Account, Balance, LedgerEntry, Posting, Valuation
from agents.models.opportunities import Opportunity, Verdict
from agents.models.orders import Fill, Order
from agents.models.paper import PaperBalance, PaperOrder, TakenLiquidity
from agents.models.pauses import Pause
from agents.models.people import ApiToken, Invitation
from agents.models.positions import Holding, Position
from agents.models.rehearsals import Rehearsal, Trouble
from agents.models.relations import ReaderScore, RelationTemplate, StoredRelation, SuspendedReader
from agents.models.reviews import Drill, Objection, Review
from agents.models.rules import Rule
from agents.models.trades import Approval, Trade, TradeStatus
from agents.models.upkeep import Failure, Incident, ScheduledJob
from agents.models.wallets import Operation, StoredWallet, WalletRequest

__all__ = [
    "CASH",
    "Account",
    "Agent",
    "AgentCommand",
    "AgentEvent",
    "AgentGuard",
    "AlertChannel",
    "AlertPreferences",
    "ApiToken",
    "Approval",
    "Attempt",
    "Backtest",
    "Balance",
    "Candidate",
    "CandidateSearch",
    "ChatBot",
    "ChatCard",
    "ChatInvitation",
    "Critique",
    "Drill",
    "Failure",
    "Fill",
    "Heartbeat",
    "Holding",
    "Incident",
    "Investigation",
    "InvestigationStatus",
    "InvestigationStep",
    "Invitation",
    "JobStatus",
    "KillSwitch",
    "LedgerEntry",
    "MarketVector",
    "Objection",
    "Operation",
    "Opportunity",
    "Order",
    "PaperBalance",
    "PaperOrder",
    "Pause",
    "Position",
    "Posting",
    "ReaderScore",
    "RecordingJob",
    "Rehearsal",
    "RelationTemplate",
    "Review",
    "Rule",
    "ScheduledJob",
    "Service",
    "StoredFeed",
    "StoredGroup",
    "StoredMarket",
    "StoredRelation",
    "StoredWallet",
    "SuspendedReader",
    "TakenLiquidity",
    "Topic",
    "Trade",
    "TradeStatus",
    "Trouble",
    "Valuation",
    "Verdict",
    "WalletRequest",
]
