"""The bot's process. It asks Telegram for updates and waits for the answer, so no port is opened.

An update is confirmed only after it was handled. One that a crash repeats finds its terms gone.
"""

import logging
import threading
import time
from concurrent.futures import Future
from contextlib import suppress

from django.conf import settings
from django.db import Error, connection
from django.utils import translation

from agents.access import permissions
from agents.access.permissions import Role
from agents.execution import kill_switch
from agents.models import AlertChannel, ChatBot
from agents.ops import telegram
from agents.ops.chat import cards, commands, updates
from agents.ops.telegram import TelegramError, Update
from agents.platform import database, failures, periodic
from agents.platform.leases import Lease, LeaseLost
from agents.risk import halt_notes

logger = logging.getLogger(__name__)

# In seconds.
LONG_POLL = 25
TICK = 1
RETRY = 5


class Bot:
    """Everything but the poll itself runs on one thread. A second bot on the same desk stands by."""

    def __init__(self, long_poll: int = LONG_POLL) -> None:
        self.long_poll = long_poll
        self.lease: Lease | None = None
        self._renewed_at = 0.0
        self._offset = 0
        self._poll: Future[list[Update]] | None = None
        self._is_introduced = False
        # By chat, for when the database is down.
        self._may_halt: dict[int, AlertChannel] = {}

    def run(self) -> None:
        try:
            while True:
                time.sleep(self.step())
        finally:
            with suppress(Error):
                if self.lease:
                    self.lease.release()

    def step(self) -> float:
        """Handle what has come in, refresh the cards, and return how long to rest."""
        try:
            if not self._holds_lease():
                return RETRY
            pause = self._listen()
            cards.refresh_all()
            return pause
        except Exception as error:
            _survive(error)
            return TICK

    def _holds_lease(self) -> bool:
        """Take or renew the lease. While the database is down nobody else can take it, so it stays held."""
        if self.lease and time.monotonic() - self._renewed_at < RETRY:
            return True
        try:
            self.lease = self.lease or periodic.claim("chat")
            if self.lease:
                with database.impatient():
                    self.lease.renew()
                    self.remember_approvers()
        except LeaseLost:
            self.lease = self._poll = None
        except Error as error:
            _survive(error)
        self._renewed_at = time.monotonic()
        return self.lease is not None

    def remember_approvers(self) -> None:
        self._may_halt = {
            int(channel.address): channel
            for channel in AlertChannel.objects.chats()
            if permissions.role_of(channel.owner) >= Role.APPROVER
        }

    def _listen(self) -> float:
        try:
            if not self._is_introduced:
                self._introduce()
            arrived = self._await_updates()
        except TelegramError as error:
            logger.warning("The chat bot is not listening. %s", error)
            failures.note(failures.Kind.CHAT, "telegram", str(error))
            return max(RETRY, error.retry_after)
        if arrived is not None:
            # After a quiet week the ids start again at random, so an offset is used only once.
            self._offset = 0
            for update in arrived:
                self._handle(update)
                self._offset = update.update_id + 1
            failures.note(failures.Kind.CHAT, "telegram", "")
        return 0

    def _introduce(self) -> None:
        """Learn the bot's name, for links, and give Telegram the menu of commands."""
        me = telegram.get_me()
        ChatBot.objects.update_or_create(id=me.id, defaults={"username": me.username})
        for language, _ in settings.LANGUAGES:
            with translation.override(language):
                is_default = language == settings.LANGUAGE_CODE
                telegram.set_commands(commands.descriptions(), "" if is_default else language[:2])
        self._is_introduced = True

    def _await_updates(self) -> list[Update] | None:
        """Wait a moment for the poll, starting one if none is under way. None while it is unanswered."""
        if self._poll is None:
            self._poll = Future()
            # A pool's thread would hold up the process's exit.
            threading.Thread(target=self._fetch, args=[self._poll], name="poll", daemon=True).start()
        try:
            self._poll.exception(TICK)
        except TimeoutError:
            return None
        answered, self._poll = self._poll, None
        return answered.result()

    def _fetch(self, poll: "Future[list[Update]]") -> None:
        try:
            poll.set_result(telegram.get_updates(self._offset, self.long_poll))
        except Exception as error:
            poll.set_exception(error)

    def _handle(self, update: Update) -> None:
        try:
            updates.handle(update)
        except TelegramError as error:
            logger.warning("The chat bot could not reply. %s", error)
        except Exception as error:
            _survive(error)
            with suppress(TelegramError):
                self._apologise(update, error)

    def _apologise(self, update: Update, error: Exception) -> None:
        """Tell an approver that nothing came of their message. A halt still works."""
        source = update.callback_query or update.message
        message = update.callback_query.message if update.callback_query else update.message
        if not (source and source.sender and message and updates.is_private(message, source.sender)):
            return
        if channel := self._may_halt.get(message.chat.id):
            command, words = commands.parse(update.message.text if update.message else "")
            if command == "halt":
                halt_notes.write(
                    kill_switch.wording(channel.owner.username, words), actor_id=channel.owner.pk
                )
            with translation.override(channel.preferences.language):
                said = commands.halted() if command == "halt" else failures.describe(error)
                telegram.send_text(message.chat.id, said)


def _survive(error: Exception) -> None:
    if database.is_outage(error):
        logger.warning("The chat bot cannot use the database: %s", error)
    else:
        logger.error("The chat bot hit an error", exc_info=error)
    connection.close()
