"""The pieces of a prompt. Each has a place, and a priority for when they do not all fit."""

from enum import Enum, IntEnum, auto
from typing import NamedTuple

from nbot.group.narrator import NarratorCharacter
from nbot.group.prompt import relation_line, section
from nbot.language.names import NARRATOR
from nbot.language.phrases import words
from nbot.prompt.request import ReplyRequest
from nbot.review.time_context import CONTINUOUS, format_real_time_prompt_context

GIST_CHARS = 100
RELATIONS_SHOWN = 5


class Place(Enum):
    SHARED = auto()
    """The same for every speaker."""
    TRANSCRIPT = auto()
    OWN = auto()
    """Particular to the speaker."""
    LAST = auto()
    """Right before the reply."""


class Priority(IntEnum):
    """The lowest is left out first."""

    VOICE = auto()
    LORE = auto()
    MEMORIES = auto()
    RELATIONS = auto()
    CAST = auto()
    SCENE = auto()
    TIME = auto()
    PRESENCE = auto()
    HINTS = auto()
    ESSENTIAL = auto()


class Block(NamedTuple):
    name: str
    """`/prompt` shows it as the phrase `section.NAME`."""
    text: str
    place: Place
    priority: Priority = Priority.ESSENTIAL


def blocks_for(request: ReplyRequest, *, full_cards: bool) -> list[Block]:
    """Everything but the transcript. Within a place, they stand in this order."""
    stage = request.stage
    cast = stage.full_cards if full_cards else stage.short_cards
    blocks = [
        Block("scene", stage.scene, Place.SHARED, Priority.SCENE),
        Block("cast", cast, Place.SHARED, Priority.CAST),
        Block("rules", stage.rules, Place.SHARED),
    ]
    if request.speaker == NARRATOR:
        blocks += _narrators_blocks(request)
    else:
        blocks += _characters_blocks(request, full_cards)
    return [block for block in blocks if block.text]


def _narrators_blocks(request: ReplyRequest) -> list[Block]:
    narrator = NarratorCharacter(request.language)
    where = narrator.build_scene_context(_present(request))
    return [
        _lore(request),
        _time(request),
        Block("cue", narrator.build_narrate_prompt(request.occasion, where, ""), Place.LAST),
    ]


def _characters_blocks(request: ReplyRequest, full_cards: bool) -> list[Block]:
    stage, context, language = request.stage, request.context, request.language
    member = stage.cast[request.speaker]
    card = [
        Block("card", stage.cards[member.id], Place.OWN),
        Block("voice", stage.voices.get(member.id, ""), Place.OWN, Priority.VOICE),
    ]
    remembered = (f"- {memory.text}" for memory in context.memories)
    memories = section(language, "prompt.memories", remembered, name=member.name)
    feelings = section(language, "prompt.feelings", _relations(request), name=member.name)
    hints = "\n".join(words(language, f"prompt.hint_{hint}") for hint in context.hints)
    # With everyone's card far above, a small model needs reminding which is its own.
    gist = stage.gist(member, GIST_CHARS) if full_cards else ""
    cue = words(language, "prompt.cue", name=member.name, gist=gist and f"{gist} ")
    return [
        *([] if full_cards else card),
        Block("instructions", member.system_prompt, Place.OWN),
        _lore(request),
        Block("memories", memories, Place.OWN, Priority.MEMORIES),
        Block("relations", feelings, Place.OWN, Priority.RELATIONS),
        _time(request),
        Block("presence", _presence(request), Place.LAST, Priority.PRESENCE),
        Block("hints", hints, Place.LAST, Priority.HINTS),
        Block("last_word", member.post_history_instructions, Place.LAST),
        Block("cue", cue, Place.LAST),
    ]


def _present(request: ReplyRequest) -> list[str]:
    return [request.stage.cast[who].name for who in request.present]


def _presence(request: ReplyRequest) -> str:
    if request.private:
        return words(request.language, "prompt.whisper")
    if len(request.present) < len(request.stage.cast):
        return words(request.language, "prompt.present", text=_present(request))
    return ""


def _lore(request: ReplyRequest) -> Block:
    entries = (entry.content for entry in request.context.lore)
    return Block(
        "lore", section(request.language, "prompt.lore", entries), Place.OWN, Priority.LORE
    )


def _relations(request: ReplyRequest) -> list[str]:
    feelings = request.context.feelings
    listener = request.answering.speaker if request.answering else ""
    closest = sorted(feelings, key=lambda who: (who != listener, -sum(feelings[who].values())))
    names = request.stage.everyone.names
    return [
        relation_line(request.language, names[who], feelings[who].__getitem__)
        for who in closest[:RELATIONS_SHOWN]
    ]


def _time(request: ReplyRequest) -> Block:
    context = request.context.real_time_context
    if context.get("continuity_level") == CONTINUOUS:
        # Most turns, so it is kept short. A small model would copy a line led by a timestamp.
        now = context["current_time"][:16].replace("T", " ")
        text = section(request.language, "prompt.time", [context["roleplay_hint"]], now=now)
    else:
        text = format_real_time_prompt_context(context, language=request.language)
    return Block("time", text, Place.OWN, Priority.TIME)
