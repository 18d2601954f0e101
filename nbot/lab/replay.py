"""A played story as a script that plays it again exactly.

Each stretch is tried in a copy of the story as what a person would type, with replies fixed by
`/reply`. Where that gives anything else (a stopped reply, a form, a model's review), the script
holds the nodes themselves, as `/record` lines.
"""

from collections.abc import AsyncIterator, Iterator
from typing import Any, TextIO

from nbot.formats.exports.jsonl import as_json
from nbot.inputs.files import parse_json
from nbot.lab.scripts import entries_of
from nbot.language.clock import check_in_calendar, iso
from nbot.language.errors import InputError, refuse
from nbot.language.phrases import Language, words
from nbot.session.commands.table import Arguments, Command
from nbot.session.controls import Controls
from nbot.session.events import Events, Moved, Saved
from nbot.session.new_story import begin, with_root
from nbot.session.session import Session
from nbot.story import codec, pinned_replies, slots
from nbot.story.checks import DAMAGE, checked
from nbot.story.nodes import Node
from nbot.story.scene import Scene
from nbot.story.slots import Clock
from nbot.story.staging import scene_of
from nbot.story.state import StoryState
from nbot.story.story import Story

_NOT_REPLAYED = ("/retry", "/reply", "/clock", "/record", "/join")


async def _record(controls: Controls, arguments: Arguments) -> Events:
    story, state = controls.story, controls.state
    data = parse_json(arguments.remaining)
    try:
        check_in_calendar(time := checked(int, data["time"]))
        kind = {each: each for each in ("message", "turn", "command", "edit")}[data["kind"]]
        node = codec.load_body(data, Node(0, 0, 0, kind, 0, 0, time))  # type: ignore[arg-type]
        changes = [
            state.change_key(key, new, codec.load_change([key, None, new, reason]).reason)
            for key, new, reason in data.get("changes", ())
        ]
        memories = list(map(codec.load_memory, data.get("memories", ())[:100]))
        StoryState().become(state.values | {c.key: c.new for c in changes})
        back = checked(int, data.get("back", 1))
        target = (
            (await story.store.latest(back))[-back].node if kind == "edit" and back > 0 else None
        )
    except DAMAGE:
        raise refuse("entry.bad_record") from None
    if kind == "edit" and not target:
        raise refuse("entry.bad_record")
    saved = await story.record(
        node.kind,
        time,
        message=node.message,
        note=node.note,
        changes=[*changes, state.change(slots.CLOCK, Clock("story", time))],
        memories=memories,
        new_turn=bool(data.get("new_turn")),
        target=target,
        entry=node.entry,
        levels=node.levels,
    )
    yield Moved() if kind == "edit" else Saved(saved)


RECORD = Command("record", _record)


async def starting_state(story: Story) -> tuple[StoryState, Scene]:
    """The state at the root, and the scene that makes it."""
    head = story.head
    await story.store.look_back((await story.store.span(0, 0))[0].id)
    state = StoryState()
    state.become(await story.store.values())
    await story.store.look_back(head.id)
    return state, scene_of(state)


async def without_drift(story: Story) -> Scene:
    """The set-up as it stands, with each relation as it started or was last set by hand."""
    start, _ = await starting_state(story)
    levels = {
        key: start.values.get(key) for key in story.state.values if slots.RELATION.covers(key)
    }
    async for node in story.walk(1):
        if node.kind == "command":
            levels |= {c.key: c.new for c in node.changes if c.key in levels}
    state = StoryState()
    state.become({k: v for k, v in (story.state.values | levels).items() if v is not None})
    return scene_of(state)


async def write_script(story: Story, out: TextIO, language: Language) -> None:
    state, scene = await starting_state(story)
    root, *first = await story.store.span(0, 1)
    seed, offset = state[slots.SEED], state.utc_offset
    store = with_root(
        scene, seed=seed, clock=Clock("story", root.time), time=root.time, utc_offset=offset
    )
    shadow = Session(await begin(store))
    shadow.commands.add(RECORD)
    strategy = scene.config.speaker_strategy
    flags = f"--seed {seed} --now {iso(root.time, offset)} --strategy {strategy}"
    out.write(words(language, "lab.script_header", flags=flags) + "\n")

    async def emit(entries: list[str]) -> None:
        for entry in entries:
            async for _ in shadow.play(entry):
                pass
            out.write(_as_script(entry) + "\n")

    opening, ours = first[0].message if first else None, shadow.story.last_message()
    if ours and opening and (text := opening.original or opening.text) != ours.text:
        await emit([_literal("edit", root.time, entry=text)])  # Another of the card's greetings.
    turn = 0
    async for nodes in _stretches(story, 2 if ours else 1):
        entries = _typed(nodes, shadow)
        if not await _gives(shadow, entries, nodes):
            entries = [await _recorded(story, n, n.turn > turn and n is nodes[0]) for n in nodes]
            await emit(entries)
        else:
            out.writelines(_as_script(entry) + "\n" for entry in entries)
        turn = nodes[-1].turn
    if story.head.time != shadow.story.head.time:
        await emit([f"/time {iso(story.head.time, offset)}"])


async def _stretches(story: Story, first_depth: int) -> AsyncIterator[list[Node]]:
    """A turn, or one command, with what it caused."""
    nodes: list[Node] = []
    async for node in story.walk(first_depth):
        is_reply = node.message and node.message.why and node.entry in ("", "/retry")
        if nodes and not (is_reply and node.turn == nodes[-1].turn):
            yield nodes
            nodes = []
        nodes.append(node)
    if nodes:
        yield nodes


def _typed(nodes: list[Node], shadow: Session) -> list[str]:
    first = nodes[0]
    entry = first.entry
    if first.kind == "turn" and not entry.startswith("/next"):
        entry = "/go"
    elif first.kind == "edit":
        if first.target != first.parent:  # /edit can only take the last message.
            return []
        entry = f"/edit {entry}"
    entries = []
    if first.time != shadow.clock.now() and not entry.startswith(("/wait", "/time")):
        entries.append(f"/time {iso(first.time, shadow.state.utc_offset)}")
    for message in (node.message for node in nodes):
        if message and message.why:
            who = f'"{message.speaker}"' if " " in message.speaker else message.speaker
            entries.append(f"/reply {who} {message.raw or message.original or message.text}")
    if entry.startswith("/join") and any(change.key == slots.AWAY.key for change in first.changes):
        return [*entries, entry]
    return [] if entry.startswith(_NOT_REPLAYED) else [*entries, entry]


async def _gives(shadow: Session, entries: list[str], nodes: list[Node]) -> bool:
    """Play the entries, as a script would read them; take them back unless they give `nodes`."""
    story, before = shadow.story, shadow.story.head
    wanted = list(_essence(nodes))
    if not wanted:
        entries.clear()
        return True
    script = "\n".join(map(_as_script, entries)).split("\n")
    try:
        for entry in entries_of(script, ""):
            async for _ in shadow.play(entry.text):
                pass
        got = list(_essence(await story.store.span(before.depth + 1, story.head.depth)))
        pending = any(map(pinned_replies.covers, shadow.state.values))
        if got == wanted and not pending:
            return True
    except InputError:
        pass
    await story.store.jump(before.id)
    await story.reload()
    return False


def _essence(nodes: list[Node]) -> Iterator[Any]:
    """What must be the same in a replay. How the clock got there, and /reply itself, need not."""
    for node in nodes:
        message = codec.dump_body(node).get("message", {})
        message.pop("recalled", None)  # A reply that is given needs no reminding.
        data = _effects(node) | {"message": message}
        if node.kind != "command" or any(data.values()):
            yield as_json([node.kind, node.turn, node.time, data])
        elif node.entry.startswith("/wait"):
            yield node.time


def _is_own_to_a_script(key: str) -> bool:
    return key == slots.CLOCK.key or pinned_replies.covers(key)


def _effects(node: Node) -> dict[str, Any]:
    changes = [codec.dump_change(c) for c in node.changes if not _is_own_to_a_script(c.key)]
    return {
        "changes": sorted([key, new, reason] for key, _, new, reason in changes),
        "memories": list(map(codec.dump_memory, node.memories)),
    }


async def _recorded(story: Story, node: Node, new_turn: bool) -> str:
    fields = codec.dump_body(node) | _effects(node) | {"new_turn": new_turn}
    if node.kind == "edit":
        fields["back"] = node.number - (await story.store.node(node.first_version)).number + 1
    return _literal(node.kind, node.time, **fields)


def _literal(kind: str, time: int, **fields: Any) -> str:
    return "/record " + as_json(
        {"kind": kind, "time": time} | {k: v for k, v in fields.items() if v}
    )


def _as_script(entry: str) -> str:
    return entry.replace("\n", "\\\n")
