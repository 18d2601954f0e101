"""The pieces of a prompt. Each has a place, and a priority for when they do not all fit."""

import re
from enum import Enum, IntEnum, auto
from typing import NamedTuple

from nbot.cast.characters import Character
from nbot.group.narrator import NarratorCharacter
from nbot.group.prompt import relation_line, section
from nbot.language.names import NARRATOR, short_name
from nbot.language.phrases import words
from nbot.language.text import cut_at_sentence, one_line, sentences
from nbot.prompt.request import ReplyRequest
from nbot.prompt.stage import Stage
from nbot.review.time_context import CONTINUOUS, format_real_time_prompt_context
from nbot.story.moves import Kind
from nbot.world.situation import Occasion

GIST_CHARS = 70
QUOTED_CHARS = 160
RELATIONS_SHOWN = 2
_OPENING_GESTURE = re.compile(r'^\*[^*\n]{1,60}\* *(?=["“「])')
_LIST_MARKS = re.compile(r"""[][{}"]|(?<!\w)'|'(?!\w)""")
"""Of a card that is written as `[Personality= "kind", "shy"]`."""
_OF_THEMSELF = re.compile(r"\b[Mm]y\b|我的")
_NO_QUOTES = str.maketrans("", "", '"“”「」')


class Place(Enum):
    SHARED = auto()
    """The same for every speaker."""
    TRANSCRIPT = auto()
    OWN = auto()
    """Who the speaker is."""
    KNOWN = auto()
    """What the speaker knows that bears on this moment."""
    NOW = auto()
    """How the speaker feels, and the time."""
    LAST = auto()
    """Right before the reply."""


class Priority(IntEnum):
    """The lowest is left out first."""

    VOICE = auto()
    RELATIONS = auto()
    CAST = auto()
    SCENE = auto()
    TIME = auto()
    FACTS = auto()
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
    """Those that are sent whole or not at all. Within a place, they stand in this order."""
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
    language, narrator = request.language, NarratorCharacter(request.language)
    where = narrator.build_scene_context(_present(request))
    if request.occasion in (Occasion.INTERVAL, Occasion.MANUAL) and request.history:
        # Asked for the place and the mood, a model gives the same paragraph every time.
        cue = "\n".join([where, words(language, "prompt.narrate_something_new")])
    else:
        cue = narrator.build_narrate_prompt(request.occasion, where, "")
    length = words(language, f"prompt.narration_{request.stage.config.reply_length}")
    return [
        _time(request),
        _note(request),
        Block("cue", f"{cue} {length}", Place.LAST),
    ]


def _characters_blocks(request: ReplyRequest, full_cards: bool) -> list[Block]:
    stage, context, language = request.stage, request.context, request.language
    member = stage.cast[request.speaker]
    card = [
        Block("card", stage.cards[member.id], Place.OWN),
        Block("voice", stage.voices.get(member.id, ""), Place.OWN, Priority.VOICE),
    ]
    feelings = section(language, "prompt.feelings", _relations(request), name=member.name)
    common = section(language, "prompt.common_facts", (f"- {t}" for t in context.common_facts))
    hints = "\n".join(words(language, f"prompt.hint_{hint}") for hint in context.hints)
    return [
        *([] if full_cards else card),
        Block("instructions", member.system_prompt, Place.OWN),
        Block("private", _private(request), Place.OWN),
        Block("common_facts", common, Place.TRANSCRIPT, Priority.FACTS),
        Block("facts", _facts(request), Place.KNOWN, Priority.FACTS),
        Block("relations", feelings, Place.NOW, Priority.RELATIONS),
        _time(request),
        Block("presence", _presence(request), Place.LAST, Priority.PRESENCE),
        Block("hints", hints, Place.LAST, Priority.HINTS),
        Block("depth_prompt", member.depth_prompt, Place.LAST),
        _note(request),
        Block("last_word", member.post_history_instructions, Place.LAST),
        Block("cue", _cue(request, full_cards), Place.LAST),
    ]


def _note(request: ReplyRequest) -> Block:
    return Block("note", section(request.language, "prompt.note", [request.stage.note]), Place.LAST)


def _cue(request: ReplyRequest, full_cards: bool) -> str:
    """A small model answers whatever stands last, and forgets which of the cards is its own."""
    stage, language, line = request.stage, request.language, request.answering
    member = stage.cast[request.speaker]
    gist = _reminder(stage, member) if full_cards else ""
    parts = [words(language, "prompt.cue_who", name=member.name, gist=gist).strip()]
    name, length = member.short_name, words(language, f"prompt.length_{stage.config.reply_length}")
    if request.continues:
        quoted = one_line(_closing_words(request.continues), QUOTED_CHARS)
        parts.append(words(language, "prompt.cue_continue", name=name, text=quoted, length=length))
    elif direction := _direction(request):
        if line and line.speaker not in (member.id, NARRATOR):
            quoted = one_line(_closing_words(line.text), QUOTED_CHARS)
            parts.append(
                words(language, "prompt.cue_answer", name=short_name(line.name), text=quoted)
            )
        parts += [direction, words(language, "prompt.cue_go_on", name=name, length=length)]
    elif line and line.speaker not in (member.id, NARRATOR):
        other, quoted = short_name(line.name), one_line(_closing_words(line.text), QUOTED_CHARS)
        parts.append(words(language, "prompt.cue_answer", name=other, text=quoted))
        if request.context.recall.lines and _OF_THEMSELF.search(quoted):
            # Or a small model takes what it is reminded of for its own life.
            parts.append(words(language, "prompt.cue_whose", name=name, other=other))
        parts.append(words(language, "prompt.cue_write", name=name, other=other, length=length))
    else:
        parts.append(words(language, "prompt.cue_go_on", name=name, length=length))
    return "\n".join([*parts, words(language, "prompt.cue_label", name=member.name)])


def _direction(request: ReplyRequest) -> str:
    """One line. A speaker who is only to answer or talk gets none."""
    direction, language = request.context.direction, request.language
    if not direction or (direction.move.kind in (Kind.ANSWER, Kind.TALK) and not direction.words):
        return ""
    move, names = direction.move, request.stage.everyone.names
    key: str = move.kind
    if move.kind == Kind.PRESS:
        key = "press_want" if move.want else "press_with" if direction.words else "press"
    elif move.kind == Kind.DEFEND and move.target == request.speaker:
        key = "defend_self"
    return words(
        language,
        f"direction.{key}",
        name=short_name(request.name),
        other=short_name(names[move.target]) if move.target else words(language, "direction.all"),
        words=direction.words,
        subject=direction.subject,
    )


def _private(request: ReplyRequest) -> str:
    if (direction := request.context.direction) and direction.words:
        return ""  # They have been told what to say, and the tail is read while the user waits.
    notes = [request.context.private]
    name = short_name(request.name)
    notes += [
        words(request.language, "prompt.wants", name=name, text=w) for w in request.context.wants
    ]
    return section(request.language, "prompt.private", notes, name=name)


def _facts(request: ReplyRequest) -> str:
    context = request.context
    facts = (f"- {text}" for text in context.facts if text not in context.common_facts)
    return section(request.language, "prompt.facts", facts, name=short_name(request.name))


def _reminder(stage: Stage, member: Character) -> str:
    who = sentences(stage.gist(member, 2 * GIST_CHARS))[:1]
    starts = (*who, one_line(member.personality[: 2 * GIST_CHARS]))
    longest = GIST_CHARS // 3 if stage.language == "zh" else GIST_CHARS
    prose = (_LIST_MARKS.sub("", start).replace("=", ":") for start in starts if start)
    return " ".join(cut_at_sentence(start, longest).rstrip(",;") for start in prose)


def _closing_words(text: str) -> str:
    """The last sentences of a line that fit a quotation, which is where a question usually is."""
    kept: list[str] = []
    text = _OPENING_GESTURE.sub("", text)
    for sentence in reversed(sentences(text.translate(_NO_QUOTES))):
        if kept and sum(map(len, kept)) + len(sentence) > QUOTED_CHARS:
            break
        kept.insert(0, sentence)
    return " ".join(kept)


def _present(request: ReplyRequest) -> list[str]:
    return [request.stage.cast[who].name for who in request.present]


def _presence(request: ReplyRequest) -> str:
    direction = request.context.direction
    if direction and direction.move.aside:
        name = request.stage.everyone.names[direction.move.target]
        return words(request.language, "prompt.aside", name=name)
    if request.private:
        return words(request.language, "prompt.whisper")
    if len(request.present) < len(request.stage.cast):
        return words(request.language, "prompt.present", text=_present(request))
    return ""


def _relations(request: ReplyRequest) -> list[str]:
    feelings = request.context.feelings
    listener = request.answering.speaker if request.answering else ""
    named = request.stage.everyone.named(request.answering.text) if request.answering else []
    closest = sorted(
        feelings, key=lambda who: (who != listener, who not in named, -sum(feelings[who].values()))
    )
    direction = request.context.direction
    others_named = [who for who in named if who in feelings and who != listener]
    is_about_one = direction and listener in feelings and not others_named
    shown = 1 if is_about_one else RELATIONS_SHOWN
    names = request.stage.everyone.names
    return [
        relation_line(request.language, names[who], feelings[who].__getitem__)
        for who in closest[:shown]
    ]


def _time(request: ReplyRequest) -> Block:
    context = request.context.real_time_context
    if context.get("continuity_level") == CONTINUOUS:
        # Most turns, so it is kept short. A small model would copy a line led by a timestamp.
        now = context["current_time"][:16].replace("T", " ")
        text = section(request.language, "prompt.time", [context["roleplay_hint"]], now=now)
    else:
        text = format_real_time_prompt_context(context, language=request.language)
    return Block("time", text, Place.NOW, Priority.TIME)
