"""What the cast says among themselves when nothing has been put to them."""

import re

from nbot.responders.stub.claims import Claim
from nbot.responders.stub.speaker import Speaker
from nbot.responders.stub.topics import subjects_of
from nbot.responders.stub.understanding import terms_of
from nbot.story.moves import TELLING, Kind

_AIMED = (Kind.PROVOKE, Kind.COMFORT, Kind.MAKE_PEACE, Kind.REFUSE, Kind.YIELD, Kind.DEFEND)
_EVASIVE = (Kind.DEFLECT, Kind.HINT, Kind.LIE)


def taking_up(speaker: Speaker) -> str:
    """A reaction to the last speaker's move, if it calls for one."""
    move = speaker.line.move if speaker.line else None
    if not move:
        return ""
    if move.kind in TELLING:
        is_accused = move.kind == Kind.CONFRONT and move.target == speaker.id
        return speaker.say("after.confront" if is_accused else "after.tell")
    if move.kind in _EVASIVE:
        return speaker.say("after.lie" if move.kind == Kind.LIE else "after.deflect")
    if move.kind in _AIMED and move.target == speaker.id:
        return speaker.say(f"after.{move.kind}")
    if move.kind in (Kind.PROVOKE, Kind.REFUSE) and (name := speaker.name_of(move.target)):
        return speaker.say(f"after.{move.kind}_seen", other=name)
    return ""


def on_the_subject(speaker: Speaker) -> str:
    """Something of their own that shares a subject with the last line."""
    if not speaker.line:
        return ""
    subjects = terms_of(speaker.line.text) & subjects_of(speaker.request.stage).terms
    return speaker.fresh(claim for claim in _stock(speaker) if claim.terms & subjects)


def new_subject(speaker: Speaker) -> str:
    picker = speaker.picker
    if own := speaker.fresh(_stock(speaker)):
        return own
    of_others = (
        f for f in speaker.knows.facts[::-1] if not re.search(r"\b(?:I|[Mm]y)\b|我", f.text)
    )
    if fact := speaker.fresh(of_others):
        return speaker.join(speaker.say("talk.dwell"), fact)
    traits = (f"trait.{trait}.lines" for trait in speaker.manner.traits)
    return picker.pick("talk.raise", *traits) or speaker.say("talk.raise")


def question_for_another(speaker: Speaker) -> str:
    """Only what the stub could answer itself. Under `narrator_driven`, others speak only so."""
    request, picker = speaker.request, speaker.picker
    leads = request.stage.config.speaker_strategy == "narrator_driven"
    others = [who for who in request.callable if who != speaker.other]
    others = others or list(request.callable if leads else ())
    lately = {line.speaker for line in request.history[-3 * len(request.present) :]}
    unheard = [who for who in others if who not in lately]
    if not others or not picker.chance(0.9 if leads else 0.6 if unheard[2:] else 0.2):
        return ""
    other = picker.rng.choice(unheard or others)
    handle = request.stage.cast[other].short_name
    picker.forget("third", "topic")
    third = [who for who in request.present if who not in (other, speaker.id)]
    standing = [each for each in subjects_of(request.stage).standing if speaker.knows.may_say(each)]
    picker.fill(
        other=handle if request.stage.everyone.find(handle) == other else other,
        third=speaker.name_of(picker.rng.choice(third)) if third else "",
        topic=picker.rng.choice(standing) if standing else "",
    )
    return picker.pick_or_repeat("talk.call") if leads or unheard else picker.pick("talk.call")


def _stock(speaker: Speaker) -> list[Claim]:
    lines = speaker.knows.own("line") or speaker.knows.own("example")
    start = int(speaker.picker.rng.random() * len(lines))
    return [*lines[start:], *lines[:start]]
