"""An OpenAI-compatible endpoint on loopback that says what a test tells it to."""

import json
import threading
from collections import deque
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from agents.llm import Endpoint

KEY = "sk-only-for-the-scripted-model"
TOKENS_PER_REPLY = 100


@dataclass
class Status:
    """An HTTP reply other than a completion."""

    code: int
    message: str = "Something went wrong."


@dataclass
class Refusal:
    message: str = "I cannot help with that."


class Silence:
    """No reply until the endpoint closes."""


class ScriptedModel:
    """A reply is text, a dict (sent as JSON text), one of the classes above, or a function of the request.

    `say` queues replies. When they run out, `otherwise` answers. `requests` holds each request's body.
    """

    def __init__(self):
        self.replies = deque()
        self.otherwise = Status(500, "The script has run out.")
        self.requests = []
        self.keys = []
        self.closed = threading.Event()
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.server.model = self
        self.url = f"http://127.0.0.1:{self.server.server_port}/v1"
        self.endpoint = Endpoint(self.url, "scripted", KEY, timeout=30, retries=0)
        self.environment = {
            "DUTCHBOOK_MODEL_URL": self.url,
            "DUTCHBOOK_MODEL": "scripted",
            "DUTCHBOOK_MODEL_KEY": KEY,
        }

    def __enter__(self):
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.closed.set()
        self.server.shutdown()
        self.server.server_close()

    def say(self, *replies):
        self.replies.extend(replies)

    def prompt(self, index=-1):
        """All the text of one request."""
        return "\n".join(message["content"] for message in self.requests[index]["messages"])

    def answer(self, request):
        self.requests.append(request)
        try:
            reply = self.replies.popleft()
        except IndexError:
            reply = self.otherwise
        return reply(request) if callable(reply) else reply


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        model = self.server.model
        model.keys.append(self.headers["Authorization"].removeprefix("Bearer "))
        reply = model.answer(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        if isinstance(reply, Silence):
            model.closed.wait()
        elif isinstance(reply, Status):
            self.send(reply.code, {"error": {"message": reply.message}})
        else:
            self.send(200, completion(reply))

    def send(self, code, body):
        data = json.dumps(body).encode()
        with suppress(ConnectionError):
            self.send_response(code)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write(data)

    def log_message(self, *arguments):
        pass


def completion(reply):
    if isinstance(reply, Refusal):
        said = {"content": None, "refusal": reply.message}
    else:
        said = {"content": reply if isinstance(reply, str) else json.dumps(reply)}
    return {
        "id": "scripted",
        "object": "chat.completion",
        "created": 0,
        "model": "scripted",
        "choices": [{"index": 0, "finish_reason": "stop", "message": {"role": "assistant", **said}}],
        "usage": {
            "prompt_tokens": TOKENS_PER_REPLY - 20,
            "completion_tokens": 20,
            "total_tokens": TOKENS_PER_REPLY,
        },
    }


@pytest.fixture
def model(settings):
    """A scripted endpoint, configured as the desk's model. A real desk takes `model.environment`."""
    with ScriptedModel() as model:
        settings.MODEL_ENDPOINT = model.endpoint
        yield model
