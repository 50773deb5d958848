"""A stand-in for Telegram's Bot API, written from https://core.telegram.org/bots/api.

`python -m tests.telegram_server [PORT]` runs it for a real desk, with a page that plays the phone.
"""

import json
import re
import sys
import threading
import time
from dataclasses import dataclass, field
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from urllib.parse import parse_qsl
from xml.etree import ElementTree

TOKEN = "123456:stand-in_key"
BOT = {"id": 123456, "is_bot": True, "first_name": "Desk", "username": "desk_bot"}
TAGS = {"message", "b", "strong", "i", "em", "u", "s", "a", "code", "pre", "blockquote"}
# What Telegram makes tappable by itself in any text: addresses, mentions and commands.
DETECTED = re.compile(r"https?://\S+|\b[\w-]+\.[a-z]{2,}\b|(?<!\w)@\w+|(?<![\w/])/[A-Za-z]\w*", re.ASCII)


class Refusal(Exception):
    def __init__(self, status, description, **parameters):
        self.status, self.description, self.parameters = status, description, parameters


@dataclass
class Shown:
    """A message as its chat shows it."""

    message_id: int
    text: str
    from_bot: bool = True
    links: list = field(default_factory=list)
    buttons: dict = field(default_factory=dict)


class Phone:
    """One person's chat with the bot, or their place in a group that has it."""

    def __init__(self, server, user_id, chat):
        self.server, self.chat = server, chat
        self.user = {"id": user_id, "is_bot": False, "first_name": "Ada", "username": f"user{user_id}"}
        self.messages, self.notices = [], []
        self.has_started = self.has_blocked = False

    @property
    def heard(self):
        return [message for message in self.messages if message.from_bot]

    @property
    def last(self):
        return self.heard[-1]

    def type(self, text, **extra):
        self.has_started = True
        self.messages.append(shown := Shown(next(self.server.ids), text, from_bot=False))
        self.server.queue(message=self.wire(shown) | {"from": self.user, **extra})

    def press(self, message, label, data=None):
        query = {"id": str(next(self.server.ids)), "from": self.user, "chat_instance": str(self.chat["id"])}
        self.server.unanswered[query["id"]] = self
        self.server.queue(
            callback_query=query | {"message": self.wire(message), "data": data or message.buttons[label]}
        )

    def wire(self, shown):
        return {
            "message_id": shown.message_id,
            "date": int(time.time()),
            "chat": self.chat,
            "from": BOT,
            "text": shown.text,
        }

    def find(self, message_id, verb):
        for message in self.messages:
            if message.message_id == message_id:
                return message
        raise Refusal(400, f"Bad Request: message to {verb} not found")


class Telegram(ThreadingHTTPServer):
    def __init__(self, port=0):
        super().__init__(("127.0.0.1", port), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.phones, self.unanswered, self.commands = {}, {}, {}
        self.ids, self.update_ids = count(1), count(5000)
        self.updates, self.arrival = [], threading.Condition()
        self.newest_poll = None
        self.webhook = ""
        self.flood_wait = 0

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()

    def phone(self, user_id, group=None):
        chat = {"id": group, "type": "supergroup"} if group else {"id": user_id, "type": "private"}
        return self.phones.setdefault(chat["id"], Phone(self, user_id, chat))

    def queue(self, **update):
        with self.arrival:
            self.updates.append({"update_id": next(self.update_ids), **update})
            self.arrival.notify_all()

    def getMe(self):
        return BOT

    def getWebhookInfo(self):
        return {
            "url": self.webhook,
            "has_custom_certificate": False,
            "pending_update_count": len(self.updates),
        }

    def setMyCommands(self, commands, language_code="", scope=None):
        if len(language_code) not in (0, 2):
            raise Refusal(400, "Bad Request: invalid language code specified")
        for each in commands:
            if (
                not re.fullmatch("[a-z0-9_]{1,32}", each["command"])
                or not 0 < len(each["description"]) <= 256
            ):
                raise Refusal(400, "Bad Request: BOT_COMMAND_INVALID")
        self.commands[language_code] = [each["command"] for each in commands]
        return True

    def getUpdates(self, offset=0, limit=100, timeout=0, allowed_updates=None):
        if self.webhook:
            raise Refusal(409, "Conflict: can't use getUpdates method while webhook is active")
        with self.arrival:
            self.updates = [update for update in self.updates if update["update_id"] >= offset]
            self.newest_poll = poll = object()
            self.arrival.notify_all()
            self.arrival.wait_for(lambda: self.updates or self.newest_poll is not poll, timeout)
            if self.newest_poll is not poll:
                raise Refusal(409, "Conflict: terminated by other getUpdates request")
            return self.updates[:limit]

    def sendMessage(self, chat_id, **content):
        phone = self._reachable(chat_id)
        phone.messages.append(shown := render(next(self.ids), **content))
        return phone.wire(shown)

    def editMessageText(self, chat_id, message_id, **content):
        phone = self._reachable(chat_id)
        old, new = phone.find(message_id, "edit"), render(message_id, **content)
        if old == new:
            raise Refusal(400, "Bad Request: message is not modified")
        phone.messages[phone.messages.index(old)] = new
        return phone.wire(new)

    def deleteMessage(self, chat_id, message_id):
        phone = self._reachable(chat_id)
        phone.messages.remove(phone.find(message_id, "delete"))
        return True

    def answerCallbackQuery(self, callback_query_id, text="", show_alert=False):
        if callback_query_id not in self.unanswered:
            raise Refusal(
                400, "Bad Request: query is too old and response timeout expired or query ID is invalid"
            )
        if len(text) > 200:
            raise Refusal(400, "Bad Request: MESSAGE_TOO_LONG")
        self.unanswered.pop(callback_query_id).notices.append(text)
        return True

    def _reachable(self, chat_id):
        phone = self.phones.get(chat_id)
        if self.flood_wait:
            raise Refusal(
                429, f"Too Many Requests: retry after {self.flood_wait}", retry_after=self.flood_wait
            )
        if phone is None or not phone.has_started:
            raise Refusal(400, "Bad Request: chat not found")
        if phone.has_blocked:
            raise Refusal(403, "Forbidden: bot was blocked by the user")
        return phone


def render(message_id, text, parse_mode=None, reply_markup=None, link_preview_options=None):
    links = []
    if parse_mode == "HTML":
        try:
            tree = ElementTree.fromstring(f"<message>{text}</message>")
        except ElementTree.ParseError as error:
            raise Refusal(400, f"Bad Request: can't parse entities: {error}") from None
        if {element.tag for element in tree.iter()} - TAGS:
            raise Refusal(400, "Bad Request: can't parse entities: Unsupported start tag")
        text, links = "".join(tree.itertext()), [each.get("href") for each in tree.iter("a")]
    if not 0 < len(text.strip().encode("utf-16-le")) // 2 <= 4096:
        raise Refusal(400, f"Bad Request: message {'is too long' if text.strip() else 'text is empty'}")
    rows = (reply_markup or {}).get("inline_keyboard", [])
    buttons = {button["text"]: button["callback_data"] for row in rows for button in row}
    if not all(0 < len(data.encode()) <= 64 for data in buttons.values()):
        raise Refusal(400, "Bad Request: BUTTON_DATA_INVALID")
    return Shown(message_id, text, links=[*links, *DETECTED.findall(text)], buttons=buttons)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"] or 0)).decode()
        if self.path == "/":
            return self._use_phone(dict(parse_qsl(body)))
        token, _, method = self.path.removeprefix("/bot").partition("/")
        try:
            if token != TOKEN:
                raise Refusal(401, "Unauthorized")
            if not re.fullmatch("[a-z]+[A-Z][A-Za-z]+", method) or method not in vars(Telegram):
                raise Refusal(404, "Not Found")
            status, reply = 200, {"ok": True, "result": getattr(self.server, method)(**json.loads(body))}
        except Refusal as refusal:
            status = refusal.status
            reply = {"ok": False, "error_code": status, "description": refusal.description}
            reply |= {"parameters": refusal.parameters} if refusal.parameters else {}
        return self._respond(status, "application/json", json.dumps(reply))

    def do_GET(self):
        bubbles = "".join(
            f'<form method="post" style="background:{"#eee" if each.from_bot else "#dfd"};padding:8px">'
            f'<div style="white-space:pre-wrap;overflow-wrap:anywhere">{escape(each.text)}</div>'
            f'<input type="hidden" name="message" value="{each.message_id}">'
            + "".join(f'<input type="submit" name="press" value="{escape(label)}">' for label in each.buttons)
            + "</form>"
            for each in self.server.phone(1).messages
        )
        typing = '<form method="post"><input name="text" autofocus> <a href="/">Refresh</a></form>'
        self._respond(
            200, "text/html; charset=utf-8", f'<body style="font:15px sans-serif">{bubbles}{typing}'
        )

    def _use_phone(self, form):
        phone = self.server.phone(1)
        if "text" in form:
            phone.type(form["text"])
        elif "press" in form:
            message = phone.find(int(form["message"]), "press")
            if form["press"] in message.buttons:
                phone.press(message, form["press"])
        time.sleep(2)  # For the bot's reply.
        self._respond(303, "text/plain", "", Location="/")

    def _respond(self, status, kind, text, **headers):
        self.send_response(status)
        for name, value in {"Content-Type": kind, "Content-Length": len(text.encode()), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *arguments):
        pass


if __name__ == "__main__":
    server = Telegram(int(sys.argv[1]) if sys.argv[1:] else 0)
    print(f"DUTCHBOOK_TELEGRAM_TOKEN={TOKEN}\nDUTCHBOOK_TELEGRAM_URL={server.url}")
    print(f"The phone is at {server.url}/", flush=True)
    server.serve_forever()
