"""Commands about the plot, and about who knows what."""

from collections.abc import Iterator

from nbot.drama.beats import reaching
from nbot.drama.knowledge import adding_due, learning
from nbot.language.errors import refuse
from nbot.language.names import USER
from nbot.language.phrases import Phrase, say, verbatim
from nbot.session.commands.table import Command, people
from nbot.session.controls import Controls
from nbot.session.events import Events, Moved, Notice, Report
from nbot.session.spoilers import beats_shown, facts_shown, knowers_shown, wants_shown
from nbot.story import slots
from nbot.story.arguments import Arguments
from nbot.story.slots import Learning
from nbot.story.state import StoryState


async def move_plot(controls: Controls, arguments: Arguments) -> Events:
    state = controls.state
    if not state.plot:
        raise refuse("entry.no_plot")
    if not arguments:
        rows = [
            f"{'▶' if node is state.plot_node else ' '} {node.id}  {node.title}"
            for node in beats_shown(controls)
        ]
        yield Report(say("report.plot"), list(map(verbatim, rows)) or [say("drama.hidden")])
        return
    nodes = {node.id: node for node in state.plot}
    wanted = arguments.choice("noun.plot_node", [*nodes, "next", "none"])
    arguments.end()
    if wanted == "next" and not state.coming_plot:
        raise refuse("entry.plot_ended")
    if node := state.coming_plot[0] if wanted == "next" else nodes.get(wanted):
        note = say("story.plot", title=node.label)
        yield await controls.record(note, reaching(state, node, controls.story.head.turn))
    else:
        yield await controls.put(say("note.no_plot"), slots.ACTIVE_PLOT, None)


async def tell(controls: Controls, arguments: Arguments) -> Events:
    state, who = controls.state, arguments.who(USER)
    fact = state.facts[arguments.choice("noun.fact", state.facts)]
    arguments.end()
    if who in state.knowers[fact.id]:
        yield Notice(say("drama.knows_already", name=state.name_of(who)))
        return
    changes, due = learning(state, [fact], [who], "", controls.story.head.turn)
    note = say("note.told", name=state.name_of(who), fact=fact.id)
    if who == USER:
        note = say("story.learned", text=fact.text)
    yield await controls.record(note, [*changes, *adding_due(state, due)])


def how_known(state: StoryState, who: str, learned: Learning | None) -> Phrase:
    name = state.name_of(who)
    if not learned:
        return say("drama.always_knew", name=name)
    key = "drama.learned_from" if learned.source else "drama.learned"
    return say(key, name=name, source=state.name_of(learned.source), turn=learned.turn)


def _standing(controls: Controls) -> Iterator[Phrase]:
    state, shown = controls.state, facts_shown(controls)
    for fact in shown:
        yield verbatim(f"{fact.id}: {fact.text}")
        knowers = knowers_shown(controls, fact)
        known = [how_known(state, who, learned) for who, learned in knowers.items()]
        yield say("drama.known_to", people=known or say("general.nobody"))
    if hidden := len(state.facts) - len(shown):
        yield say("drama.not_found_out", count=hidden)
    for want in wants_shown(controls):
        key = "drama.want_won" if state.is_won(want.id) else "drama.want_open"
        yield say(key, name=state.name_of(want.who), text=want.text)


async def list_facts(controls: Controls, arguments: Arguments) -> Events:
    arguments.end()
    yield Report(say("key.facts"), list(_standing(controls)) or [say("drama.no_facts")])


async def switch_spoilers(controls: Controls, arguments: Arguments) -> Events:
    wanted = arguments.choice("noun.switch", ("on", "off")) if arguments else ""
    arguments.end()
    controls.spoilers = wanted == "on" if wanted else not controls.spoilers
    yield Moved()
    yield Notice(say("drama.spoilers_on" if controls.spoilers else "drama.spoilers_off"))


COMMANDS = [
    Command("plot", move_plot, (lambda state: ["next", *(n.id for n in state.plot), "none"],)),
    Command("tell", tell, (people, lambda state: state.facts)),
    Command("facts", list_facts),
    Command("spoilers", switch_spoilers, (("on", "off"),)),
]
