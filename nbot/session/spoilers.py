"""What a player may be shown. With `spoilers` on, that is everything."""

from collections.abc import Sequence

from nbot.language.names import USER
from nbot.session.controls import Controls
from nbot.story import slots
from nbot.story.nodes import Message, Node
from nbot.story.scene import Fact, PlotNode, Want
from nbot.story.slots import Learning


def is_hidden(controls: Controls, message: Message) -> bool:
    """Only the engine's asides are. Whoever typed one knows what it says."""
    return not controls.spoilers and message.is_aside and message.why is not None


def hides_effects(controls: Controls, node: Node) -> bool:
    return not controls.spoilers and bool(
        (node.caused and not node.has_direction and not node.message)
        or (node.message and is_hidden(controls, node.message))
    )


def facts_shown(controls: Controls) -> list[Fact]:
    state = controls.state
    return [f for f in state.facts.values() if controls.spoilers or USER in state.knowers[f.id]]


def knowers_shown(controls: Controls, fact: Fact) -> dict[str, Learning | None]:
    """A player knows who told them, who was there to hear it, and whom they told themself."""
    knowers = controls.state.knowers[fact.id]
    if controls.spoilers:
        return knowers
    ours = knowers.get(USER)
    return {
        who: learned
        for who, learned in knowers.items()
        if who == USER
        or (ours and ours.source and (who == ours.source or learned == ours))
        or (learned and learned.source == USER)
    }


def wants_shown(controls: Controls) -> list[Want]:
    """Those that have been asked for aloud, and the player's own."""
    state = controls.state
    return [
        want
        for want in state.wants.values()
        if controls.spoilers
        or want.who == USER
        or (want.giver and (state.is_won(want.id) or state[slots.REFUSALS.of(want.id)]))
    ]


def beats_shown(controls: Controls, among: Sequence[PlotNode] | None = None) -> list[PlotNode]:
    """A node without a condition waits for the user's `/plot`, so they must be able to see it."""
    state = controls.state
    return [
        node
        for node in (state.plot if among is None else among)
        if controls.spoilers or not node.when or state.is_reached(node.id)
    ]
