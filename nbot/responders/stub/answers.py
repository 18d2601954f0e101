"""Answering a question from what the speaker knows, and never from anything else."""

import re

from nbot.language.names import USER
from nbot.responders.stub.hearing import Heard
from nbot.responders.stub.knowing import SURE
from nbot.responders.stub.speaker import Speaker

TRUSTS_FROM, DISTRUSTS_BELOW, KNOWS_FROM = 40, 15, 12
MOST_NAMED = 5
_FROM_THE_CARD = ("work", "age", "home", "fears", "dislikes", "likes", "looks", "nature", "place")
_SPAN = re.compile(r"(?:year|month|week)s?\b(?! old)|\bsince\b|[年月]")
_HERE = re.compile(r"\b(?:of|in|to) (this (?:\w+ )?\w+)[.,]")


def answer(speaker: Speaker, heard: Heard) -> str:
    """Nothing, if they do not know."""
    if found := _of_people(speaker, heard):
        return found
    if heard.asks in _FROM_THE_CARD:
        return _of_themself(speaker, heard)
    if heard.asks not in ("", "tenure") and not (heard.asks == "happened" and len(heard.terms) > 2):
        lore = speaker.recount(speaker.knows.lore_for(heard.text))
        return lore or _of_the_moment(speaker, heard) or _recalled(speaker, heard)
    recalled = _recalled(speaker, heard) if _is_about_the_asker(heard) else ""
    found = recalled or best_known(speaker, heard) or _of_the_moment(speaker, heard)
    return found or _recalled(speaker, heard)


def best_known(speaker: Speaker, heard: Heard) -> str:
    """Lore was written for its keys, so only a claim that covers the whole line comes before it."""
    lore, matches = speaker.knows.lore_for(heard.text), speaker.knows.matches(heard)
    if not matches or matches[0].cover < SURE:
        return speaker.recount(lore)
    best = matches[0].claim
    if lore and best not in lore and (matches[0].cover < 1 or len(heard.terms) < 3):
        return speaker.recount(lore)
    if best.cue & heard.terms:
        together = [each.claim for each in matches if each.claim.cue == best.cue]
        # A sentence that starts with "It" leans on a question that was not quite this one.
        return speaker.recount(sorted(together, key=lambda each: each.text.startswith("It ")))
    return speaker.state(each.claim for each in matches if each.cover >= 0.8 * matches[0].cover)


def _of_themself(speaker: Speaker, heard: Heard) -> str:
    knows = speaker.knows
    matches = knows.matches(heard)
    if best := [each.claim for each in matches if heard.asks in each.claim.tells]:
        return speaker.state(best)
    if heard.asks in ("likes", "dislikes", "fears") and len(heard.terms) > 1:
        said = best_known(speaker, heard) or speaker.state(knows.own(heard.asks))
        return said and speaker.join(speaker.say("own.roughly"), said)
    own = knows.own(heard.asks) or (knows.own("place") if heard.asks == "home" else [])
    if heard.asks == "place" and own and (here := _HERE.search(own[0].text)):
        return speaker.say("field.place", value=f"in {here[1]}")
    return speaker.state(own) or best_known(speaker, heard)


def admit_ignorance(speaker: Speaker, heard: Heard) -> str:
    if heard.asks in _FROM_THE_CARD and heard.asks != "place":
        return speaker.say("unknown.personal")
    if near := speaker.fresh(speaker.knows.near(heard, closely=True)):
        return speaker.join(speaker.say("unknown.near"), near)
    if form := next((each for each in ("enquiry", "request") if each in heard.forms), ""):
        return speaker.say(f"react.{form}")
    forms = ("view", "you", "why", "where", "who")
    form = next((each for each in forms if each in heard.forms), "any")
    if form == "you" and heard.people:
        form = "any"
    path = "unknown.personal" if form == "you" else f"unknown.{form}"
    if form != "you" and heard.as_a_clause:
        return speaker.say("unknown.clause", clause=heard.as_a_clause)
    return speaker.join(echo(speaker, heard), speaker.say(path))


def echo(speaker: Speaker, heard: Heard) -> str:
    return speaker.say("echo", thing=heard.echo) if heard.echo else ""


def introduction(speaker: Speaker) -> str:
    return speaker.say("own.name", me=speaker.request.name)


def _is_about_the_asker(heard: Heard) -> bool:
    words = heard.text.lower().replace("?", " ").split()
    return bool({"my", "i", "remember"}.intersection(words)) or "我" in heard.text


def _recalled(speaker: Speaker, heard: Heard) -> str:
    for who, text in speaker.knows.witnessed(heard):
        if speaker.knows.may_say(text):
            source = (
                "asker" if who == speaker.other else "other" if speaker.name_of(who) else "note"
            )
            memory = text.rstrip(".。")
            return speaker.say(f"recall.{source}", memory=memory, other=speaker.name_of(who))
    return ""


def _of_people(speaker: Speaker, heard: Heard) -> str:
    request, knows = speaker.request, speaker.knows
    subject = heard.people[0] if heard.people else speaker.other
    others = [who for who in request.present if who != speaker.id]
    match heard.asks:
        case "name":
            return introduction(speaker)
        case "identity" | "real":
            opening = speaker.say("own.real") if heard.asks == "real" else ""
            who_they_are = speaker.fresh([*knows.own("identity"), *knows.own("nature")])
            return speaker.join(opening, introduction(speaker), who_they_are)
        case "own_name":
            told = _recalled(speaker, heard._replace(terms=heard.terms | {"nam"}))
            return told or speaker.say("own.your_name" if speaker.name_of(USER) else "unknown.you")
        case "company" if others:
            names = [request.stage.cast[who].name for who in others[:MOST_NAMED]]
            listed = ("、" if request.language == "zh" else ", ").join(names)
            return speaker.join(introduction(speaker), speaker.say("own.company", others=listed))
        case "other":
            who_they_are = speaker.state(knows.about(subject))
            views = (each for each in knows.own("line") if subject in each.people)
            return speaker.join(who_they_are, speaker.fresh(views)) or _feeling(
                speaker, "opinion", subject
            )
        case "foes" if others:
            worst = min(others, key=speaker.warmth_for)
            is_cold = speaker.tone_with(worst) == "cold"
            return (
                _feeling(speaker, "opinion", worst) if is_cold else speaker.say("feeling.no_foes")
            )
        case "tenure" if heard.people:
            together = (each for each in knows.own("own") if subject in each.people)
            return speaker.state(each for each in together if _SPAN.search(each.text))
        case "trust_me" | "outlook" | "hiding":
            return speaker.say(f"own.{heard.asks}")
        case "intruding":
            return speaker.say("own.welcome")
        case "trust" | "opinion":
            return _feeling(speaker, heard.asks, subject)
        case "suspect" if others:
            least = min(others, key=lambda who: speaker.feels(who, "trust"))
            is_doubted = speaker.feels(least, "trust") < DISTRUSTS_BELOW
            is_known = speaker.feels(least, "familiarity") >= KNOWS_FROM
            path = "feeling.suspect" if is_doubted and is_known else "feeling.no_suspect"
            return speaker.say(path, other=speaker.name_of(least))
        case "trusted" if others:
            most = max(others, key=lambda who: speaker.feels(who, "trust"))
            path = "trusted" if speaker.feels(most, "trust") >= TRUSTS_FROM else "no_trusted"
            return speaker.say(f"feeling.{path}", other=speaker.name_of(most))
    return ""


def _feeling(speaker: Speaker, kind: str, other: str) -> str:
    """By the numbers. Where there are none yet, the card may have something to say."""
    if other not in speaker.request.context.feelings:
        return speaker.state(speaker.knows.about(other))
    trust, tone = speaker.feels(other, "trust"), speaker.tone_with(other)
    is_stranger = speaker.feels(other, "familiarity") < KNOWS_FROM and tone == "neutral"
    if is_stranger and trust < TRUSTS_FROM:
        level = "undecided"
    elif kind == "trust":
        level = "high" if trust >= TRUSTS_FROM else "low" if trust < DISTRUSTS_BELOW else "some"
    else:
        level = {"warm": "high", "cold": "low", "neutral": "some"}[tone]
    if other == speaker.other:
        on_the_card = [c for c in speaker.knows.own("own") if "towards_you" in c.tells]
        if level == "undecided" and other == USER and (said := speaker.fresh(on_the_card)):
            return said
        return speaker.say(f"feeling.{kind}_you.{level}")
    verdict = speaker.say(f"feeling.{kind}.{level}", other=speaker.name_of(other))
    views = (
        c
        for c in speaker.knows.own("own")
        if other in c.people and not c.tells & {"identity", "nature"}
    )
    return speaker.join(verdict, speaker.fresh(views))


def _of_the_moment(speaker: Speaker, heard: Heard) -> str:
    context, knows = speaker.request.context, speaker.knows
    match heard.asks:
        case "time":
            clock = context.real_time_context["current_time"].partition("T")[2]
            return speaker.say("own.time", value=clock[:5])
        case "happened":
            return speaker.state([*knows.own("happened"), *knows.facts])
        case "wellbeing":
            return speaker.join(
                speaker.say("own.wellbeing"),
                speaker.fresh(knows.own("fears") if heard.terms else ()),
            )
        case "wants" if context.wants:
            return speaker.say(
                "own.want", want=knows.teller.retell(context.wants[0], capital=False)
            )
        case "advice" | "offer":
            thanks = speaker.say("react.warmth") if heard.asks == "offer" else ""
            is_group = len(speaker.request.present) > 1
            return speaker.join(thanks, speaker.say("own.advice" if is_group else "own.offer"))
    return ""
