"""The configured language model, behind any OpenAI-compatible endpoint."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cache
from typing import TYPE_CHECKING, Any

from agents import extras
from agents.errors import DutchbookError

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel
    from langchain_core.messages import AIMessage, MessageLikeRepresentation

LONGEST_COMPLAINT = 300


@dataclass(frozen=True, slots=True)
class Endpoint:
    # An address can hold a password, so it is kept as quiet as the key.
    url: str = field(repr=False)
    model: str
    key: str = field(default="", repr=False)
    timeout: float = 120
    # Further tries after a timeout, a rate limit or a server's error, each after a longer wait.
    retries: int = 2


class Failure(StrEnum):
    TIMED_OUT = "timed_out"
    RATE_LIMITED = "rate_limited"
    REFUSED = "refused"
    UNAVAILABLE = "unavailable"


class ChatError(DutchbookError):
    """The model gave no answer. The message is safe to store and to show."""

    def __init__(self, failure: Failure, message: str) -> None:
        super().__init__(message)
        self.failure = failure


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    tokens: int


@cache
def chat_model(endpoint: Endpoint) -> "BaseChatModel":
    import langsmith
    from langchain_openai import ChatOpenAI
    from pydantic import SecretStr

    # A LANGSMITH_TRACING meant for another program would send every prompt to a third party.
    langsmith.configure(enabled=False)
    return ChatOpenAI(
        base_url=endpoint.url,
        model=endpoint.model,
        # With no key at all, the library would send this endpoint the user's OPENAI_API_KEY.
        api_key=SecretStr(endpoint.key or "none"),
        timeout=endpoint.timeout,
        max_retries=endpoint.retries,
        use_responses_api=False,
    )


def ask(
    endpoint: Endpoint,
    messages: Sequence["MessageLikeRepresentation"],
    *,
    schema: dict[str, Any] | None = None,
    max_tokens: int | None = None,
) -> Reply:
    """One completion. `schema` asks for JSON of that shape, but the caller must still check what comes."""
    if not extras.has_models():
        raise ChatError(Failure.UNAVAILABLE, extras.needs_models("The language model"))
    import openai

    # Sent raw, or the library would rename the limit, and parse the reply and lose one that is cut short.
    body: dict[str, Any] = {"max_completion_tokens": max_tokens} if max_tokens else {}
    if schema:
        body["response_format"] = {
            "type": "json_schema",
            "json_schema": {"name": "reply", "schema": schema},
        }
    try:
        message = _invoke(endpoint, messages, body)
    except (openai.OpenAIError, ValueError, TypeError, LookupError, AttributeError) as error:
        raise _explained(endpoint, error) from None
    return _reply(endpoint, messages, message)


def _invoke(
    endpoint: Endpoint, messages: Sequence["MessageLikeRepresentation"], body: dict[str, Any]
) -> "AIMessage":
    """Send the request. Some endpoints know no schemas, and some know the limit only by its older name."""
    import openai

    try:
        return chat_model(endpoint).invoke(messages, extra_body=body or None)
    except (openai.BadRequestError, openai.UnprocessableEntityError) as error:
        doubtful = [name for name in ("response_format", "max_completion_tokens") if name in body]
        if not doubtful:
            raise
        refused = next((name for name in reversed(doubtful) if name in str(error)), doubtful[0])
    plainer = {name: value for name, value in body.items() if name != refused}
    if refused == "max_completion_tokens":
        plainer["max_tokens"] = body[refused]
    return _invoke(endpoint, messages, plainer)


def _reply(endpoint: Endpoint, asked: Sequence[object], message: "AIMessage") -> Reply:
    refusal = message.additional_kwargs.get("refusal")
    if refusal or message.response_metadata.get("finish_reason") == "content_filter":
        why = _storable(endpoint, str(refusal or "its content filter stopped the reply."))
        raise ChatError(Failure.REFUSED, f"The model refused: {why[:LONGEST_COMPLAINT]}")
    counted = message.usage_metadata["total_tokens"] if message.usage_metadata else 0
    # A budget must run out even where the endpoint counts nothing.
    guessed = (len(str(asked)) + len(message.text)) // 4
    return Reply(_storable(endpoint, message.text), counted or guessed)


def _explained(endpoint: Endpoint, error: Exception) -> ChatError:
    import openai

    if isinstance(error, openai.APITimeoutError):
        return ChatError(Failure.TIMED_OUT, f"The model did not answer within {endpoint.timeout:g} seconds.")
    if isinstance(error, openai.APIConnectionError):
        return ChatError(Failure.UNAVAILABLE, "The model cannot be reached. Check DUTCHBOOK_MODEL_URL.")
    if isinstance(error, openai.RateLimitError):
        return ChatError(Failure.RATE_LIMITED, "The model's rate limit or quota is used up. Try again later.")
    if isinstance(error, openai.AuthenticationError | openai.PermissionDeniedError):
        # Such a reply tends to quote part of the key.
        return ChatError(
            Failure.UNAVAILABLE, "The model's endpoint denied access. Check DUTCHBOOK_MODEL_KEY."
        )
    if isinstance(error, openai.APIStatusError):
        said = error.body.get("message", error.body) if isinstance(error.body, dict) else error.body
        detail = _storable(endpoint, str(said or ""))[:LONGEST_COMPLAINT]
        return ChatError(Failure.UNAVAILABLE, f"The model's endpoint answered {error.status_code}. {detail}")
    return ChatError(Failure.UNAVAILABLE, "The reply is not a chat completion. Check DUTCHBOOK_MODEL_URL.")


def _storable(endpoint: Endpoint, text: str) -> str:
    """Without the key, and without the characters that a database refuses."""
    text = text.replace("\0", "").encode(errors="replace").decode()
    # A local server's key is often a word such as "none", which would mangle every reply.
    return text.replace(endpoint.key, "[key]") if len(endpoint.key) >= 8 else text
