"""The windows that are open now, and which news of them is worth weighing."""

from datetime import timedelta

from agents.marketdata.handover import Closed, Window

# A group that was weighed this lately is weighed again only for a larger profit than it had then.
LATELY = timedelta(seconds=5)


class OpenWindows:
    def __init__(self) -> None:
        self._newest: dict[tuple[int, str], Window] = {}
        self._weighed: dict[tuple[int, str], Window] = {}
        self._refusals: dict[tuple[int, str], dict[int, str]] = {}

    def add(self, window: Window) -> bool:
        """Keep a window, and say whether to weigh it: only a larger profit can overturn a refusal."""
        key = window.feed_id, window.group_key
        before, weighed = self._newest.get(key), self._weighed.get(key)
        self._newest[key] = window
        if weighed and window.seen_at - weighed.seen_at < LATELY:
            before = weighed
        if is_news := before is None or window.basket.worst_case_profit > before.basket.worst_case_profit:
            self._weighed[key] = window
        return is_news

    def close(self, closed: Closed) -> None:
        for known in (self._newest, self._weighed, self._refusals):
            known.pop((closed.feed_id, closed.group_key), None)

    def is_new_refusal(self, window: Window, agent_id: int, reason: str) -> bool:
        """Whether an agent's reason differs from the last that it gave while this window has been open."""
        if self.newest(window) is None:
            return True
        reasons = self._refusals.setdefault((window.feed_id, window.group_key), {})
        before, reasons[agent_id] = reasons.get(agent_id), reason
        return reason != before

    def newest(self, window: Window) -> Window | None:
        """The same group's window as it is now, or None if it has closed."""
        return self._newest.get((window.feed_id, window.group_key))
