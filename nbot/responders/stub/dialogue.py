"""A character's reply: their move in words, or what they have to say to the last line."""

from nbot.prompt.request import ReplyRequest
from nbot.responders.stub import moves, reactions, small_talk, wordless
from nbot.responders.stub.speaker import Speaker
from nbot.story.moves import TELLING, Kind

ATTEMPTS = 8
_FREE = (Kind.TALK, Kind.ANSWER, Kind.CHANGE_SUBJECT)


def speak(request: ReplyRequest) -> str:
    speaker = Speaker(request)
    direction = request.context.direction
    is_wordless = speaker.knows.own("wordless") and not (direction and direction.words)
    for attempt in range(ATTEMPTS):
        speaker.address(speaker.other)
        text = wordless.act(speaker) if is_wordless else _reply(speaker, must_vary=attempt > 0)
        if text not in request.own_lines:
            break
    return text


def _reply(speaker: Speaker, must_vary: bool) -> str:
    parts = [part for part in (_gap(speaker), *_speech(speaker)) if part]
    gesture = _gesture(speaker) if must_vary or speaker.picker.chance(0.35) else ""
    opening, closing = "「」" if speaker.request.language == "zh" else '""'
    while True:
        speech = f"{opening}{speaker.join(*parts)}{closing}"
        text = f"*{gesture}* {speech}" if gesture else speech
        fits = len(text) <= speaker.request.stage.config.max_chars_per_turn
        if fits or (not gesture and len(parts) == 1):
            return text
        parts, gesture = parts if gesture else parts[:-1], ""


def _speech(speaker: Speaker) -> list[str]:
    direction, line = speaker.request.context.direction, speaker.line
    if direction and (direction.move.kind not in _FREE or direction.words):
        is_news = line and line.move and line.move.kind in TELLING
        is_own_business = direction.move.kind in (Kind.PRESS, Kind.COMFORT, Kind.MAKE_PEACE)
        reaction = small_talk.taking_up(speaker) if is_news and is_own_business else ""
        return [reaction, moves.worded(speaker, direction)]
    if line and (not line.is_stock or _asks(speaker)):
        said = reactions.react(speaker, line)
        leads = speaker.request.stage.config.speaker_strategy == "narrator_driven"
        return [said, small_talk.question_for_another(speaker) if leads else ""]
    if line and direction and direction.move.kind == Kind.CHANGE_SUBJECT:
        said = speaker.join(speaker.say("doing.change_subject"), small_talk.new_subject(speaker))
    elif not (said := small_talk.taking_up(speaker) or small_talk.on_the_subject(speaker)):
        nod = speaker.say("talk.nod") if line and speaker.picker.chance(0.35) else ""
        said = speaker.join(nod, small_talk.new_subject(speaker))
    return [said, small_talk.question_for_another(speaker)]


def _asks(speaker: Speaker) -> bool:
    """Whether another of the stub's lines hands them a question."""
    people = speaker.request.stage.everyone
    return bool(speaker.line and speaker.id in people.mentioned(speaker.line.text))


def _gap(speaker: Speaker) -> str:
    gap = speaker.request.context.real_time_context
    if gap["continuity_level"] in ("first_contact", "continuous"):
        return ""
    mood = "cold" if speaker.tone == "cold" else "kind"
    return speaker.say(f"gap.{gap['continuity_level']}.{mood}", elapsed=gap["elapsed_label"])


def _gesture(speaker: Speaker) -> str:
    picker, manner = speaker.picker, speaker.manner
    own = picker.pick_from(manner.gestures) if picker.chance(0.4) else ""
    pools = [f"trait.{trait}.gestures" for trait in manner.traits]
    return own or picker.pick_or_repeat(*pools, "gesture")
