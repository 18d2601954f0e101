"""Replying to a line that a person or a model wrote, which has to be read first."""

import re

from nbot.language.names import USER
from nbot.language.text import estimate_tokens, sentences, speech_in
from nbot.responders.stub import answers
from nbot.responders.stub.hearing import Heard, hear
from nbot.responders.stub.speaker import Speaker
from nbot.responders.stub.understanding import kinds_in, plain
from nbot.review.cues import read
from nbot.story.nodes import Message

MOST_ANSWERS = 2
FEW_TOKENS = 10
_YOU = re.compile(r"\byou|[你您]")
# Each cue's intent, the most pressing first.
_INTENTS = {
    **dict.fromkeys(("betrayal", "violence", "threat"), "threat"),
    **dict.fromkeys(("accusation", "distrust"), "accusation"),
    "insult": "insult",
    "apology": "apology",
    "love": "warmth",
    "secret": "secret",
    "thanks": "thanks",
    "promise": "promise",
    **dict.fromkeys(("challenge", "coldness"), "challenge"),
    "greeting": "greeting",
    "farewell": "farewell",
    **dict.fromkeys(("warmth", "praise", "trust", "warm_words"), "warmth"),
    "hard_words": "barb",
    "news": "news",
}
_KINDNESSES = ("trouble", "sacrifice", "condolence", "soothing", "gift")
_PLAIN_FORMS = ("aside", "observation")
_STATEMENTS = ("enquiry", "request", "proposal", "opinion", "sighting")
_HOSTILE = ("threat", "insult", "accusation", "challenge", "barb")


def react(speaker: Speaker, line: Message) -> str:
    if not (heard := hear(line.text, speaker.id, speaker.request.stage.everyone)):
        return speaker.say("react.action")
    if any("accusing" in each.forms for each in heard):
        return speaker.say("react.accusation")
    last = heard[-1:] if heard[-1].is_question else heard
    if form := next((f for f in _PLAIN_FORMS for each in last if f in each.forms), ""):
        return speaker.say(f"react.{form}")
    intent = intent_of(speaker, line)
    questions = [each for each in heard if each.is_question or each.asks]
    answered: list[str] = []
    for question in list({each.asks or each.text: each for each in questions}.values())[
        -MOST_ANSWERS:
    ]:
        found = answers.answer(speaker, question)
        if found and not any(sentences(found)[-1] in each for each in answered):
            answered.append(found)
    if answered:
        is_greeted = intent == "greeting" and not line.is_stock
        opening = speaker.say("react.hello") if is_greeted else ""
        return speaker.join(opening, *answered)
    is_rhetorical = intent in _HOSTILE or (intent in ("warmth", "thanks") and heard[1:])
    if questions and not is_rhetorical:
        return _on_the_subject(speaker, [h for h in heard if h not in questions]) or (
            answers.admit_ignorance(speaker, questions[-1])
        )
    return _to_a_statement(speaker, line, heard, intent)


def intent_of(speaker: Speaker, line: Message) -> str:
    """What it does to the speaker; or `defend` or `onlooker`, if it attacks someone else."""
    roster = speaker.request.stage.everyone
    found = read(line.text, roster).found
    aimed = {cue.name: target or line.listener or speaker.id for cue, target in found}
    for cue, intent in _INTENTS.items():
        if cue not in aimed or (cue == "warm_words" and not _YOU.search(plain(line.text))):
            continue
        if aimed[cue] == speaker.id or intent in ("greeting", "farewell", "news"):
            return intent
        if intent in _HOSTILE and (name := speaker.name_of(aimed[cue])):
            speaker.picker.fill(other=name)
            return "defend" if speaker.tone_with(aimed[cue]) == "warm" else "onlooker"
    return ""


def _to_a_statement(speaker: Speaker, line: Message, heard: list[Heard], intent: str) -> str:
    forms = {form for each in heard for form in each.forms}
    is_first_meeting = line.speaker == USER and not any(
        each.speaker == speaker.id for each in speaker.request.history
    )
    if "introduction" in forms or (intent == "greeting" and is_first_meeting):
        path = "react.introduction" if "introduction" in forms else "react.greeting"
        return speaker.join(speaker.say(path), answers.introduction(speaker))
    gestures = set(kinds_in("forms", plain(line.text))) | forms
    if kind := next((each for each in _KINDNESSES if each in gestures), ""):
        return speaker.say(f"react.{kind}")
    known = _on_the_subject(speaker, heard)
    if intent == "defend":
        return speaker.say("doing.defend_other")
    if intent == "barb" and "request" in forms:  # The classifier takes any order for a slight.
        intent = ""
    if intent and not (known and intent in ("news", "warmth", "barb")):
        if intent == "news":
            return speaker.join(answers.echo(speaker, heard[-1]), speaker.say("react.news"))
        is_bare = intent in ("greeting", "farewell", "insult", "threat")
        return speaker.join(speaker.say(f"react.{intent}"), "" if is_bare else known)
    if known:
        return known
    near = speaker.fresh(claim for each in heard for claim in speaker.knows.near(each))
    if not speech_in(line.text):
        return near or speaker.say("react.action")
    form = next((each for each in _STATEMENTS if each in forms), "")
    if form == "sighting":
        return speaker.join(answers.echo(speaker, heard[-1]), speaker.say("react.news"))
    if form or near:
        return speaker.join(speaker.say(f"react.{form}") if form else "", near)
    if is_first_meeting and not heard[-1].echo and _is_in_passing(line):
        return speaker.join(speaker.say("react.hello"), answers.introduction(speaker))
    return speaker.join(answers.echo(speaker, heard[-1]), speaker.say("react.remark"))


def _is_in_passing(line: Message) -> bool:
    """A few words that go with an action, as a newcomer says on coming in."""
    speech = speech_in(line.text)
    return speech != line.text.strip() and estimate_tokens(speech) <= FEW_TOKENS


def _on_the_subject(speaker: Speaker, heard: list[Heard]) -> str:
    worth_a_reply = (each for each in reversed(heard) if each.terms)
    return next(filter(None, (answers.best_known(speaker, each) for each in worth_a_reply)), "")
