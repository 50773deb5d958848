"""What the model may say: a thought and one action, as JSON."""

import json
import re
from typing import Any

import msgspec

from agents.errors import DutchbookError
from agents.relations.relation import Kind


class InvalidReply(DutchbookError):
    pass


class Action(msgspec.Struct, tag_field="tool", forbid_unknown_fields=True, omit_defaults=True):
    pass


class SearchMarkets(Action, tag="search_markets"):
    query: str


class ReadRules(Action, tag="read_rules"):
    market: str


class ListRelations(Action, tag="list_relations"):
    market: str


class ProposeRelation(Action, tag="propose_relation"):
    kind: Kind
    outcomes: list[str]
    reason: str


class PriceBasket(Action, tag="price_basket"):
    markets: list[str]
    budget: float | None = None


class QueueTrade(Action, tag="queue_trade"):
    markets: list[str]
    reason: str
    budget: float | None = None


class Answer(Action, tag="answer"):
    text: str


AnyAction = SearchMarkets | ReadRules | ListRelations | ProposeRelation | PriceBasket | QueueTrade | Answer


class Move(msgspec.Struct):
    thought: str
    action: AnyAction


def schema() -> dict[str, Any]:
    """Return the reply's JSON schema, with an object at the top where msgspec puts a reference."""
    parts = msgspec.json.schema(Move)["$defs"]
    return {**parts.pop("Move"), "$defs": parts}


def parse(reply: str) -> Move:
    """Reads the first JSON object, past any reasoning or code fence that a model puts around it."""
    text = reply.rpartition("</think>")[2]
    try:
        data, _ = json.JSONDecoder().raw_decode(text, text.index("{"))
        # Through JSON again, which refuses the lone surrogates that no database would take.
        encoded = msgspec.json.encode(data)
        if re.search(rb"(?<!\\)(\\\\)*\\u0000", encoded):
            raise ValueError
        return msgspec.json.decode(encoded, type=Move)
    except msgspec.ValidationError as error:
        raise InvalidReply(f"The reply has the wrong shape: {error}.") from None
    except (ValueError, RecursionError):
        raise InvalidReply("The reply is not one complete JSON object.") from None


def arguments_of(action: AnyAction) -> tuple[str, dict[str, Any]]:
    arguments = msgspec.to_builtins(action)
    return arguments.pop("tool"), arguments


def action_of(tool: str, arguments: dict[str, Any]) -> AnyAction:
    action: AnyAction = msgspec.convert({"tool": tool, **arguments}, AnyAction)
    return action
