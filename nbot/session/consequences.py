"""What a scene's rules make of the story: effects are played, wants are won and beats fire.

Each fact is learned once by each person, and each want and beat comes once, so this always ends.
"""

from collections.abc import Iterator
from contextlib import suppress

from nbot.cast.macros import expand
from nbot.drama.beats import reaching
from nbot.drama.knowledge import adding_due
from nbot.drama.wants import open_wants
from nbot.language.errors import InputError
from nbot.language.names import USER
from nbot.language.phrases import say
from nbot.session.commands.table import CommandTable
from nbot.session.controls import Controls
from nbot.session.ending import ending_report
from nbot.session.events import Events
from nbot.story import effects, slots
from nbot.story.scene import PlotNode
from nbot.story.slots import Due
from nbot.story.state import StoryState


async def play_out(controls: Controls, commands: CommandTable) -> Events:
    state, turn = controls.state, controls.turn
    ending: PlotNode | None = None
    with controls.story.causing():
        while True:
            if state[slots.DUE]:
                due, *later = state[slots.DUE]
                yield await controls.put(None, slots.DUE, tuple(later))
                for effect in _effects_of(state, due):
                    # Such as sending out someone who has left already.
                    with suppress(InputError):
                        filled = expand(
                            effect, controls.briefing.runtime.scope(controls.clock.now())
                        )
                        async for event in commands.run(controls, filled):
                            yield event
                controls.turn = turn  # An arrival's narration is a turn of its own.
            elif want := await _won_without_asking(controls):
                won = state.change(slots.WON.of(want), controls.story.head.turn)
                yield await controls.record(None, [won, *adding_due(state, [Due("wants", want)])])
            elif node := await _next_beat(controls):
                note = say("story.plot", title=node.label)
                yield await controls.record(note, reaching(state, node, controls.story.head.turn))
                ending = node if node.level == "ending" else None
            else:
                break
    if ending:
        scope = controls.briefing.runtime.scope(controls.clock.now())
        yield ending_report(state, ending, expand(ending.narration, scope))


def _effects_of(state: StoryState, due: Due) -> Iterator[str]:
    if due.table == "plot":
        for node in (each for each in state.plot if each.id == due.id):
            yield from [f"/narrate {node.narration}"] if node.narration.strip() else []
            yield from node.effects
    elif due.table == "wants":
        yield from state.wants[due.id].effects if due.id in state.wants else ()
    elif fact := state.facts.get(due.id):
        learners = {who for who, how in state.knowers[fact.id].items() if how}
        still_due = {each.learner for each in state[slots.DUE] if each[:2] == due[:2]}
        is_first = learners - still_due == {due.learner}
        for effect in fact.effects:
            if is_first or effects.is_for_each_learner(effect):
                is_prose = effect.lower().startswith(("/narrate", "/remember"))
                people = (due.learner, due.teller)
                names = map(state.name_of if is_prose else _as_one_word, people)
                yield effects.filled(effect, *names)


def _as_one_word(who: str) -> str:
    return who if who and " " not in who else f'"{who}"'


async def _won_without_asking(controls: Controls) -> str:
    """Only a character can yield. Any other want is won as soon as its condition holds."""
    for want in open_wants(controls.state):
        if want.giver in ("", USER) and await controls.briefing.checker.holds(want.yields_when):
            return want.id
    return ""


async def _next_beat(controls: Controls) -> PlotNode | None:
    state = controls.state
    for node in state.plot if not state.ending else ():
        is_waiting = node.when and not state.is_reached(node.id)
        has_its_people = is_waiting and all(who in (USER, *state.present) for who in node.needs)
        if has_its_people and await controls.briefing.checker.holds(node.when):
            return node
    return None
