"""Commands that change the clock, the configuration, relations and the plot."""

import time

from nbot.cast.characters import Character
from nbot.group.models import DIMENSIONS, STRATEGIES, clamp
from nbot.inputs.validation import validated
from nbot.language.clock import parse_duration, parse_time, wall_label
from nbot.language.errors import refuse
from nbot.language.phrases import LANGUAGES, Phrase, say, verbatim, words
from nbot.language.text import fold
from nbot.session.commands.table import Command, cast, people
from nbot.session.controls import Controls
from nbot.session.events import Events, Notice, Report, Saved
from nbot.story import slots
from nbot.story.arguments import Arguments
from nbot.story.config import REPLY_LENGTHS, StoryConfig
from nbot.story.nodes import Change
from nbot.story.scene import Scene
from nbot.story.slots import Clock, Slot, feeling_slot, relation_slot
from nbot.story.staging import changes_for, scene_of
from nbot.story.state import StoryState
from nbot.story.story import gap_note

CLOCKS = ("real", "story", "reset")


async def wait(controls: Controls, arguments: Arguments) -> Events:
    seconds = parse_duration(arguments.text())
    yield await _move_clock(controls, seconds, gap_note(seconds))


async def set_time(controls: Controls, arguments: Arguments) -> Events:
    offset = controls.state.utc_offset
    if not arguments:
        yield Notice(say("story.time", time=wall_label(controls.clock.now(), offset)))
        return
    wanted = int(parse_time(arguments.phrase(), offset).timestamp())
    yield await _move_clock(
        controls, wanted - controls.clock.now(), say("story.time", time=wall_label(wanted, offset))
    )


async def _move_clock(controls: Controls, seconds: int, note: Phrase) -> Saved:
    clock = controls.state.clock
    change = controls.state.change(slots.CLOCK, clock._replace(seconds=clock.seconds + seconds))
    return await controls.record(note, [change], time=controls.clock.now() + seconds)


async def set_clock(controls: Controls, arguments: Arguments) -> Events:
    if not arguments:
        yield Notice(say(f"note.clock_{controls.state.clock.mode}"))
        return
    mode, now = arguments.choice("noun.clock", CLOCKS), controls.clock.now()
    arguments.end()
    change = controls.state.change(slots.ATTENDANCE, None)
    if mode != "reset":
        controls.clock.thaw()
        clock = Clock("real", now - int(time.time())) if mode == "real" else Clock("story", now)
        change = controls.state.change(slots.CLOCK, clock)
    yield await controls.record(say(f"note.clock_{mode}"), [change], time=now)


async def set_strategy(controls: Controls, arguments: Arguments) -> Events:
    if not arguments:
        yield Notice(
            say("note.strategy", name=say(f"rule.{controls.state.config.speaker_strategy}"))
        )
        return
    shown = {words(each, f"rule.{name}"): name for name in STRATEGIES for each in LANGUAGES}
    arguments.remaining = shown.get(arguments.remaining, arguments.remaining)
    strategy = arguments.choice("noun.strategy", STRATEGIES)
    arguments.end()
    config = controls.state.config.model_copy(update={"speaker_strategy": strategy})
    yield await controls.put(
        say("note.strategy", name=say(f"rule.{strategy}")), slots.CONFIG, config
    )


async def set_field(controls: Controls, arguments: Arguments) -> Events:
    config = controls.state.config.to_dict()
    if not arguments:
        yield Report(
            say("report.config"), [verbatim(f"{k} = {str(v).lower()}") for k, v in config.items()]
        )
        return
    field = arguments.choice("noun.field", config)
    typed = fold(arguments.phrase())
    if (field, typed) == ("token_budget", "auto"):
        field, typed = "auto_budget", "on"
    elif field == "token_budget":
        config["auto_budget"] = False
    changed = validated(StoryConfig, config | {field: typed})
    note = say("note.set", field=field, value=str(getattr(changed, field)).lower())
    yield await controls.put(note, slots.CONFIG, changed)


async def set_length(controls: Controls, arguments: Arguments) -> Events:
    config = controls.state.config
    if not arguments:
        yield Notice(say("note.length", length=say(f"form.length_{config.reply_length}")))
        return
    length = arguments.choice("noun.length", REPLY_LENGTHS)
    arguments.end()
    note = say("note.length", length=say(f"form.length_{length}"))
    yield await controls.put(note, slots.CONFIG, config.model_copy(update={"reply_length": length}))


async def set_relation(controls: Controls, arguments: Arguments) -> Events:
    cell = arguments.pair_and_dimension()
    amount, is_step = arguments.number()
    if not is_step and amount > 100:
        raise refuse("entry.out_of_range", lowest=0, highest=100)
    slot = relation_slot(*cell)
    level = round(clamp(controls.state[slot] + amount if is_step else amount), 2)
    note, changes = _adjustment(controls.state, "note.relation", slot, level, arguments, cell)
    yield await controls.record(note, changes, levels={} if is_step else {slot.key: level})


async def set_feeling(controls: Controls, arguments: Arguments) -> Events:
    cell = arguments.pair_and_dimension()
    amount, is_step = arguments.number()
    slot = feeling_slot(*cell)
    offset = round(max(-100.0, min(100.0, controls.state[slot] + amount if is_step else amount)), 2)
    yield await controls.record(
        *_adjustment(controls.state, "note.feeling", slot, offset, arguments, cell)
    )


async def set_talkativeness(controls: Controls, arguments: Arguments) -> Events:
    who, (level, _) = arguments.who(), arguments.number()
    arguments.end()
    if not 0 <= level <= 1:
        raise refuse("entry.out_of_range", lowest=0, highest=1)
    scene = scene_of(controls.state)
    members = [
        validated(Character, member.model_dump() | {"talkativeness": level})
        if member.id == who
        else member
        for member in scene.cast
    ]
    changed = scene.model_copy(update={"cast": tuple(members)})
    note = say("note.talkativeness", name=controls.state.name_of(who), value=level)
    yield await controls.record(note, changes_for(changed, controls.state, say("review.by_hand")))


def _adjustment(
    state: StoryState,
    note: str,
    slot: Slot[float],
    value: float,
    rest: Arguments,
    cell: tuple[str, str, str],
) -> tuple[Phrase, list[Change]]:
    reason = verbatim(rest.phrase()) if rest else say("review.by_hand")
    a, b = map(state.name_of, cell[:2])
    changes = [] if value == state[slot] else [state.change(slot, value, reason)]
    return say(note, a=a, b=b, dimension=say(f"relation.{cell[2]}"), value=value), changes


async def restage(controls: Controls, scene: Scene) -> Events:
    """Make the set-up match a scene, as the forms do."""
    checked = validated(Scene, dict(scene))
    if changes := changes_for(checked, controls.state, say("review.by_hand")):
        yield await controls.record(say("note.set_up"), changes)


COMMANDS = [
    Command("wait", wait, (("45m", "8h", "3d", "2w"),)),
    Command("time", set_time),
    Command("clock", set_clock, (CLOCKS,)),
    Command("strategy", set_strategy, (STRATEGIES,)),
    Command("set", set_field, (tuple(StoryConfig.model_fields),)),
    Command("length", set_length, (REPLY_LENGTHS,)),
    Command("relation", set_relation, (people, people, DIMENSIONS)),
    Command("feel", set_feeling, (people, people, DIMENSIONS)),
    Command("talkativeness", set_talkativeness, (cast, ("0.2", "0.5", "0.8"))),
]
