"""The values that `{name:word}` translates, listed so that they reach the catalogue."""

from django.utils.translation import gettext_noop as _

DECISIONS = _("always"), _("rules"), _("watch"), _("never")
RESOLUTIONS = _("proposed"), _("disputed"), _("resolved")
TRADE_KINDS = _("open"), _("close"), _("roll"), _("redeem")
WAITING = _("pending"), _("approved"), _("executing"), _("needs attention")
FINISHED = _("filled"), _("failed"), _("rejected"), _("expired"), _("canceled")
ORDER_STATUSES = _("unknown"), _("working"), _("done"), _("void")
REPAIRS = _("complete"), _("unwind"), _("keep")
MODES = _("oversight"), _("auto"), _("manual")
FUNDS = _("paper"), _("live")
LIFECYCLE = _("disabled"), _("waiting-funds"), _("running"), _("stopping"), _("stopped")
ROLES = _("viewer"), _("approver"), _("admin")
SCOPES = _("tag"), _("event"), _("market")
JOBS = _("heartbeat"), _("backup"), _("pruning")
REVIEW_VERDICTS = _("unsound"), _("undecided")
ANSWERS = _("accepted"), _("edited"), _("advised"), _("refused"), _("withdrawn")
INVESTIGATION_ENDS = _("answered"), _("out of steps"), _("out of tokens"), _("looping")
MODEL_FAILURES = _("timed out"), _("rate limited"), _("unavailable")
WAITING_FUNDS = _("waiting funds")
