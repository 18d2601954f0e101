"""What a player is told when the story reaches an ending."""

from nbot.language.names import USER
from nbot.language.phrases import say, verbatim
from nbot.session.events import Report
from nbot.story.scene import PlotNode
from nbot.story.state import StoryState


def ending_report(state: StoryState, ending: PlotNode, narration: str) -> Report:
    facts = list(state.facts.values())
    found = [fact for fact in facts if USER in state.knowers[fact.id]]
    lines = [verbatim(narration or ending.summary)]
    sections = (
        (say("drama.never_found"), [fact for fact in facts if fact not in found]),
        (say("drama.found", count=len(found), total=len(facts)), found),
    )
    for heading, listed in sections:
        if listed:
            lines += [verbatim(""), heading, *(verbatim(f"• {fact.text}") for fact in listed)]
    if others := sum(node.level == "ending" for node in state.plot) - 1:
        lines += [verbatim(""), say("drama.other_endings", count=others)]
    return Report(say("drama.the_end", title=ending.label), lines, is_ending=True)
