"""Commands that change the clock, the configuration, relations and the plot."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING

from nbot.clock import parse_duration, parse_time, wall_label
from nbot.errors import refuse
from nbot.group.models import DIMENSIONS, STRATEGIES, GroupConfig, clamp
from nbot.names import USER
from nbot.phrases import LANGUAGES, Phrase, say, verbatim, words
from nbot.profiles import Character
from nbot.session.commands.table import Arguments, Command, cast, people
from nbot.session.events import Events, Notice, Report, Saved
from nbot.story.scene import Scene
from nbot.story.staging import changes_for, scene_of
from nbot.story.state import feeling_slot, relation_slot
from nbot.story.story import gap_note
from nbot.text import fold
from nbot.validation import validated

if TYPE_CHECKING:
    from nbot.session.session import Session

CLOCKS = ("real", "story", "reset")


async def wait(session: Session, arguments: Arguments) -> Events:
    seconds = parse_duration(arguments.text())
    yield await _move_clock(session, seconds, gap_note(seconds))


async def set_time(session: Session, arguments: Arguments) -> Events:
    offset = session.state.utc_offset
    if not arguments:
        yield Notice(say("story.time", time=wall_label(session.now(), offset)))
        return
    wanted = int(parse_time(arguments.phrase(), offset).timestamp())
    yield await _move_clock(
        session, wanted - session.now(), say("story.time", time=wall_label(wanted, offset))
    )


async def _move_clock(session: Session, seconds: int, note: Phrase) -> Saved:
    clock = session.state.clock
    change = session.state.change("clock", [clock.mode, clock.seconds + seconds])
    return await session.record(note, [change], time=session.now() + seconds)


async def set_clock(session: Session, arguments: Arguments) -> Events:
    if not arguments:
        yield Notice(say(f"note.clock_{session.state.clock.mode}"))
        return
    mode, now = arguments.choice("noun.clock", CLOCKS), session.now()
    arguments.end()
    key, value = "attendance", None
    if mode != "reset":
        session.wall_clock = time.time
        key, value = "clock", [mode, now - int(time.time()) if mode == "real" else now]
    yield await session.record(
        say(f"note.clock_{mode}"), [session.state.change(key, value)], time=now
    )


async def set_strategy(session: Session, arguments: Arguments) -> Events:
    if not arguments:
        yield Notice(
            say("note.strategy", name=say(f"rule.{session.state.config.speaker_strategy}"))
        )
        return
    shown = {words(each, f"rule.{name}"): name for name in STRATEGIES for each in LANGUAGES}
    arguments.remaining = shown.get(arguments.remaining, arguments.remaining)
    strategy = arguments.choice("noun.strategy", STRATEGIES)
    arguments.end()
    config = session.state.config.to_dict() | {"speaker_strategy": strategy}
    yield await session.put(say("note.strategy", name=say(f"rule.{strategy}")), "config", config)


async def set_field(session: Session, arguments: Arguments) -> Events:
    config = session.state.config.to_dict()
    if not arguments:
        yield Report(
            say("report.config"), [verbatim(f"{k} = {str(v).lower()}") for k, v in config.items()]
        )
        return
    field = arguments.choice("noun.field", config)
    config = validated(GroupConfig, config | {field: fold(arguments.phrase())}).to_dict()
    note = say("note.set", field=field, value=str(config[field]).lower())
    yield await session.put(note, "config", config)


async def set_relation(session: Session, arguments: Arguments) -> Events:
    a, b, dimension = pair_and_dimension(arguments)
    amount, signed = arguments.number()
    if not signed and amount > 100:
        raise refuse("entry.out_of_range", lowest=0, highest=100)
    level = clamp(session.state.relation(a, b, dimension) * signed + amount)
    yield await _adjust(
        session, "relation", relation_slot(a, b, dimension), (a, b, dimension), level, arguments
    )


async def set_feeling(session: Session, arguments: Arguments) -> Events:
    a, b, dimension = pair_and_dimension(arguments)
    amount, signed = arguments.number()
    offset = max(-100.0, min(100.0, session.state.offset(a, b, dimension) * signed + amount))
    yield await _adjust(
        session, "feeling", feeling_slot(a, b, dimension), (a, b, dimension), offset, arguments
    )


async def set_talkativeness(session: Session, arguments: Arguments) -> Events:
    who, (level, _) = arguments.who(), arguments.number()
    arguments.end()
    if not 0 <= level <= 1:
        raise refuse("entry.out_of_range", lowest=0, highest=1)
    scene = scene_of(session.state)
    members = [
        validated(Character, member.model_dump() | {"talkativeness": level})
        if member.id == who
        else member
        for member in scene.cast
    ]
    changed = scene.model_copy(update={"cast": tuple(members)})
    note = say("note.talkativeness", name=session.state.name_of(who), value=level)
    yield await session.record(note, changes_for(changed, session.state, say("review.by_hand")))


async def _adjust(
    session: Session, kind: str, key: str, cell: tuple[str, str, str], value: float, rest: Arguments
) -> Saved:
    state, value = session.state, round(value, 2)
    reason = verbatim(rest.phrase()) if rest else say("review.by_hand")
    a, b = map(state.name_of, cell[:2])
    note = say(f"note.{kind}", a=a, b=b, dimension=say(f"relation.{cell[2]}"), value=value)
    unchanged = value == state.values.get(key, 0.0)
    return await session.record(note, [] if unchanged else [state.change(key, value, reason)])


def pair_and_dimension(arguments: Arguments) -> tuple[str, str, str]:
    a, b = arguments.who(USER), arguments.who(USER)
    if a == b:
        raise refuse("entry.same_person")
    for dimension in DIMENSIONS:
        for name in (words(language, f"relation.{dimension}") for language in LANGUAGES):
            if arguments.remaining.startswith(f"{name} "):
                arguments.word()
                return a, b, dimension
    return a, b, arguments.choice("noun.dimension", DIMENSIONS)


async def move_plot(session: Session, arguments: Arguments) -> Events:
    state = session.state
    if not state.plot:
        raise refuse("entry.no_plot")
    if not arguments:
        marks = {True: "▶", False: " "}
        rows = [f"{marks[node is state.plot_node]} {node.id}  {node.title}" for node in state.plot]
        yield Report(say("report.plot"), list(map(verbatim, rows)))
        return
    nodes = {node.id: node for node in state.plot}
    wanted = arguments.choice("noun.plot_node", [*nodes, "next", "none"])
    arguments.end()
    if wanted == "next" and not state.coming_plot:
        raise refuse("entry.plot_ended")
    node = state.coming_plot[0] if wanted == "next" else nodes.get(wanted)
    note = say("story.plot", title=node.label) if node else say("note.no_plot")
    yield await session.put(note, "plot_node", node and node.id)


async def restage(session: Session, scene: Scene) -> Events:
    """Make the set-up match a scene, as the forms do."""
    checked = validated(Scene, dict(scene))
    if changes := changes_for(checked, session.state, say("review.by_hand")):
        yield await session.record(say("note.set_up"), changes)


COMMANDS = [
    Command("wait", wait, (("45m", "8h", "3d", "2w"),)),
    Command("time", set_time),
    Command("clock", set_clock, (CLOCKS,)),
    Command("strategy", set_strategy, (STRATEGIES,)),
    Command("set", set_field, (tuple(GroupConfig.model_fields),)),
    Command("relation", set_relation, (people, people, DIMENSIONS)),
    Command("feel", set_feeling, (people, people, DIMENSIONS)),
    Command("talkativeness", set_talkativeness, (cast, ("0.2", "0.5", "0.8"))),
    Command("plot", move_plot, (lambda state: ["next", *(n.id for n in state.plot), "none"],)),
]
