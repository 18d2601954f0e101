"""Nodes as JSON, for saves and exact scripts. Reading checks every value: files are untrusted."""

from typing import Any, get_args

from nbot.language.phrases import Phrase
from nbot.story.checks import checked, texts
from nbot.story.moves import Kind, Move
from nbot.story.nodes import Change, Firing, Memory, Message, Node, Recollection, Role
from nbot.story.slots import is_between_people, relation_slot, split_slot
from nbot.world.situation import NARRATIONS, Candidate, Occasion, Why

_OPTIONAL: dict[str, Any] = {
    "listener": "",
    "private": False,
    "partial": False,
    "cut": False,
    "is_stock": False,
    "raw": "",
    "continuity_level": "",
    "elapsed_seconds": 0,
}
# Format 1 told a line's occasion only by the wording of its reason.
_OCCASIONS_IN_FORMAT_1 = {"why.joined_in": Occasion.JOINED_IN} | {
    f"why.narration_{each}": each for each in NARRATIONS
}


def dump_body(node: Node) -> dict[str, Any]:
    """A node's message, note and entry, without what is empty."""
    body = {
        "message": (saved := node.unedited or node.message) and _dump_message(saved),
        "note": node.note and node.note.to_json(),
        "entry": node.entry,
        "levels": node.levels,
        "caused": node.caused,
    }
    heard_by = {} if node.heard_by is None else {"heard_by": node.heard_by}
    return {key: value for key, value in body.items() if value} | heard_by


def load_body(body: dict[str, Any], node: Node) -> Node:
    node.entry = checked(str, body.get("entry", ""))
    node.caused = checked(bool, body.get("caused", False))
    node.heard_by = texts(body["heard_by"]) if "heard_by" in body else None
    node.note = Phrase.from_json(body["note"]) if "note" in body else None
    if "levels" in body:
        node.levels = {_relation_key(key): checked(float, at) for key, at in body["levels"].items()}
    if node.kind == "message":
        node.message = message = _load_message(body["message"])
        message.node, message.number = node.id, node.number
        message.turn, message.time = node.turn, node.time
    return node


def _relation_key(key: str) -> str:
    return relation_slot(*split_slot(key)).key


def dump_change(change: Change) -> list[Any]:
    return [*change[:3], change.reason and change.reason.to_json()]


def load_change(data: list[Any]) -> Change:
    key, old, new, reason = data
    if is_between_people(key):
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
        "text": message.text,
        "witnesses": message.witnesses,
    }
    data |= {name: value for name in _OPTIONAL if (value := getattr(message, name))}
    if move := message.move:
        reasons = [each.to_json() for each in move.reasons]
        data["move"] = [move.kind.value, *move[1:4], round(move.odds, 3), *reasons]
    if message.lore:
        data["lore"] = message.lore
    if message.recalled:
        data["recalled"] = [[number, *terms] for number, terms in message.recalled]
    if why := message.why:
        others = [
            [each.speaker_id, round(each.probability, 3), *(p.to_json() for p in each.phrases)]
            for each in why.others
        ]
        data["why"] = [why.rule, round(why.confidence, 4), why.detail.to_json(), others]
        if why.occasion != Occasion.ANSWER:
            data["why"].append(why.occasion.value)
    return data


def _load_message(data: dict[str, Any]) -> Message:
    if data["role"] not in get_args(Role):
        raise ValueError("unknown role")
    speaker, name, text = texts([data["speaker"], data["name"], data["text"]])
    optional = {
        key: checked(type(empty), data[key]) for key, empty in _OPTIONAL.items() if key in data
    }
    message = Message(data["role"], speaker, name, text, texts(data["witnesses"]), **optional)
    message.recalled = tuple(
        Recollection(checked(int, number), texts(terms))
        for number, *terms in data.get("recalled", ())
    )
    message.lore = tuple(Firing(*texts(each)) for each in data.get("lore", ()))
    if "move" in data:
        kind, target, fact, want, odds, *reasons = data["move"]
        phrases = tuple(map(Phrase.from_json, reasons))
        target, fact, want = texts([target, fact, want])
        message.move = Move(
            Kind(kind), target, fact, want, phrases, checked(float, odds), message.private
        )
    if "why" in data:
        message.why = _load_why(*data["why"])
    return message


def _load_why(rule: Any, confidence: Any, detail: Any, others: Any, occasion: Any = None) -> Why:
    candidates = tuple(
        Candidate(checked(str, who), checked(float, odds), tuple(map(Phrase.from_json, rest)))
        for who, odds, *rest in others
    )
    reason = Phrase.from_json(detail)
    if not occasion:
        usual = Occasion.CALLED_ON if rule == "cross_talk" else Occasion.ANSWER
        occasion = _OCCASIONS_IN_FORMAT_1.get(reason.key, usual)
    return Why(
        checked(str, rule), checked(float, confidence), reason, candidates, Occasion(occasion)
    )
