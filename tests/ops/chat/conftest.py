import pytest

from agents import tasks
from agents.ops.chat import linking
from agents.ops.chat.bot import Bot
from tests.telegram_server import TOKEN, Telegram


class Chat:
    """The desk's bot against the stand-in. Each action returns once the bot has answered it."""

    def __init__(self, telegram):
        self.telegram, self.bot = telegram, Bot(long_poll=0)

    def settle(self):
        self.bot.step()
        tasks.send_alerts()

    def link(self, user):
        self.bot.step()
        phone = self.telegram.phone(1000 + user.pk)
        self.type(phone, f"/start {linking.invite(user).code}")
        return phone

    def type(self, phone, text, **extra):
        phone.type(text, **extra)
        self.bot.step()
        return phone.heard and phone.last.text

    def press(self, phone, message, label, data=None):
        phone.press(message, label, data)
        self.bot.step()


@pytest.fixture
def chat(settings, monkeypatch):
    # However busy the machine, a step waits for its poll.
    monkeypatch.setattr("agents.ops.chat.bot.TICK", 30)
    with Telegram() as telegram:
        settings.TELEGRAM_TOKEN, settings.TELEGRAM_URL = TOKEN, telegram.url
        settings.DUTCHBOOK_URL = "https://desk.example.com"
        yield Chat(telegram)
