"""A character whose card says that they cannot talk answers with what they do."""

from nbot.responders.stub.hearing import hear
from nbot.responders.stub.reactions import intent_of
from nbot.responders.stub.speaker import Speaker
from nbot.responders.stub.understanding import terms_of

_CREATURES = {"cat": "cat kitten 猫", "dog": "dog puppy 狗"}
_MOODS = {
    **dict.fromkeys(("threat", "insult", "accusation", "challenge"), "put_off"),
    **dict.fromkeys(("warmth", "thanks", "greeting", "apology"), "noticing"),
}


def act(speaker: Speaker) -> str:
    about = " ".join(claim.text for claim in speaker.knows.own("own")[:6])
    creature = next(
        (kind for kind, words in _CREATURES.items() if terms_of(words) & terms_of(about)), "other"
    )
    action = speaker.say(f"wordless.{creature}.{_mood(speaker)}")
    return f"*{action}{speaker.say('wordless.then')}*"


def _mood(speaker: Speaker) -> str:
    if not (line := speaker.line):
        return "idle"
    terms = terms_of(line.text) - terms_of("like love hate cat dog 喜欢")
    willing = [claim for claim in speaker.knows.own("own") if "dislikes" not in claim.tells]
    if any("trick" in claim.terms & terms for claim in willing):
        return "showing_off"
    for kind, mood in (("likes", "eager"), ("dislikes", "put_off")):
        if any(claim.terms & terms for claim in speaker.knows.own(kind)):
            return mood
    heard = hear(line.text, speaker.id, speaker.request.stage.everyone)
    is_asked = any(each.is_question for each in heard)
    return _MOODS.get(intent_of(speaker, line), "puzzled" if is_asked else "noticing")
