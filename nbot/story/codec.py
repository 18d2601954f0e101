"""Nodes as JSON, for saves and exact scripts. Reading checks every value: files are untrusted."""

from collections.abc import Iterable
from typing import Any, TypeVar, get_args

from nbot.phrases import Phrase
from nbot.story.nodes import Change, Memory, Message, Node, Role
from nbot.text import clean
from nbot.world.situation import Candidate, Why

DAMAGE = (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError)
"""What reading a value of the wrong shape can raise."""

_OPTIONAL: dict[str, Any] = {
    "listener": "",
    "private": False,
    "partial": False,
    "raw": "",
    "continuity_level": "",
    "elapsed_seconds": 0,
    "worth": 0.0,
}
Value = TypeVar("Value")


def checked(kind: type[Value], value: Any) -> Value:
    if kind is float and type(value) is int:
        value = float(value)
    if (type(value) is float and not -1e15 < value < 1e15) or type(value) is not kind:
        raise TypeError(f"expected {kind.__name__}")
    return clean(value) if kind is str else value  # type: ignore[arg-type, return-value]


def texts(values: Iterable[Any] | None) -> tuple[str, ...]:
    return tuple([checked(str, value) for value in values or ()])


def dump_body(node: Node) -> dict[str, Any]:
    """A node's message, note and entry, without what is empty."""
    body = {
        "message": node.message and _dump_message(node.message),
        "note": node.note and node.note.to_json(),
        "entry": node.entry,
    }
    return {key: value for key, value in body.items() if value}


def load_body(body: dict[str, Any], node: Node) -> Node:
    node.entry = checked(str, body.get("entry", ""))
    node.note = Phrase.from_json(body["note"]) if "note" in body else None
    if node.kind == "message":
        node.message = message = _load_message(body["message"])
        message.node, message.number = node.id, node.number
        message.turn, message.time = node.turn, node.time
    return node


def dump_change(change: Change) -> list[Any]:
    return [*change[:3], change.reason and change.reason.to_json()]


def load_change(data: list[Any]) -> Change:
    key, old, new, reason = data
    if key.startswith(("relation/", "feeling/")):
        old, new = checked(float, old or 0.0), checked(float, new or 0.0)
    return Change(checked(str, key), old, new, Phrase.from_json(reason) if reason else None)


def dump_memory(memory: Memory) -> dict[str, Any]:
    return memory._asdict() | {"cause": memory.cause.to_json()}


def load_memory(data: dict[str, Any]) -> Memory:
    return Memory(
        checked(int, data["id"]),
        checked(str, data["text"]),
        texts(data["witnesses"]),
        texts(data["participants"]),
        checked(float, data["value"]),
        Phrase.from_json(data["cause"]),
        checked(int, data["source"]),
        checked(bool, data["pinned"]),
        checked(bool, data["forgotten"]),
    )


def _dump_message(message: Message) -> dict[str, Any]:
    data: dict[str, Any] = {
        "role": message.role,
        "speaker": message.speaker,
        "name": message.name,
        "text": message.text if message.original is None else message.original,
        "witnesses": message.witnesses,
    }
    data |= {name: value for name in _OPTIONAL if (value := getattr(message, name))}
    if why := message.why:
        others = [
            [each.speaker_id, round(each.probability, 3), *(p.to_json() for p in each.phrases)]
            for each in why.others
        ]
        data["why"] = [why.rule, round(why.confidence, 4), why.detail.to_json(), others]
    return data


def _load_message(data: dict[str, Any]) -> Message:
    if data["role"] not in get_args(Role):
        raise ValueError("unknown role")
    speaker, name, text = texts([data["speaker"], data["name"], data["text"]])
    optional = {
        key: checked(type(empty), data[key]) for key, empty in _OPTIONAL.items() if key in data
    }
    message = Message(data["role"], speaker, name, text, texts(data["witnesses"]), **optional)
    if "why" in data:
        rule, confidence, detail, others = data["why"]
        candidates = tuple(
            Candidate(checked(str, who), checked(float, odds), tuple(map(Phrase.from_json, rest)))
            for who, odds, *rest in others
        )
        message.why = Why(
            checked(str, rule), checked(float, confidence), Phrase.from_json(detail), candidates
        )
    return message
