"""The stub's narrator: two to four sentences in the third person."""

from nbot.drama.manners import HEAT
from nbot.language.names import Roster, short_name
from nbot.prompt.request import ReplyRequest
from nbot.responders.stub.phrasebook import Picker
from nbot.responders.stub.topics import subjects_of
from nbot.review.cues import read
from nbot.story.nodes import Message

ATTEMPTS = 8


def narrate(request: ReplyRequest) -> str:
    picker = Picker(request)
    for _ in range(ATTEMPTS):
        if (text := _compose(request, picker)) not in request.own_lines:
            break
    return text


def _compose(request: ReplyRequest, picker: Picker) -> str:
    stage = request.stage
    spoken = [line for line in request.history[-8:] if line.role != "narrator"]
    speakers = list(dict.fromkeys(line.speaker for line in reversed(spoken)))
    active = [who for who in speakers if who in request.present]
    quiet = [who for who in request.present if who not in speakers[:3]]
    names = {who: short_name(name) for who, name in stage.everyone.names.items()} | {"": ""}
    a, b, *_ = [*active, *(who for who in request.present if who not in active), "", ""]
    topics = (subjects_of(stage).last_in(line.text) for line in reversed(spoken))
    picker.fill(
        a=names[a],
        b=names[b],
        quiet=names[picker.rng.choice(quiet)] if quiet else "",
        newcomer=names[request.arrival],
        topic=next(filter(None, topics), ""),
        plot=stage.plot_node.label if stage.plot_node else "",
    )
    heat = sum(_heat_of(line, stage.everyone) for line in spoken[-3:])
    mood = "tense" if heat > 1 else "easy" if heat < -1 else "still"
    opening = request.occasion.value
    if opening in ("interval", "manual"):
        level = request.context.real_time_context["continuity_level"]
        opening = "gap" if level in ("days", "long_absence") else "air"
    parts = [
        picker.pick_or_repeat(f"narrate.{opening}"),
        picker.pick_or_repeat(f"narrate.{mood}", "narrate.still"),
        picker.pick("narrate.quiet", "narrate.topic") if picker.chance(0.6) else "",
    ]
    looms = stage.plot_node and stage.plot_node.level != "ending"
    if looms and opening != "plot_node" and picker.chance(0.15):
        parts.append(picker.pick("narrate.plot_looms"))
    return ("" if request.language == "zh" else " ").join(filter(None, parts))


def _heat_of(line: Message, people: Roster) -> float:
    if line.is_stock and line.move:
        return 8 * (HEAT.get(line.move.kind, 0) - 0.2)
    found = read(line.text, people).found
    return sum(cue.deltas.get("rivalry", 0) - cue.deltas.get("affection", 0) for cue, _ in found)
