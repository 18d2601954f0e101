"""One character about to speak: what they know, how they feel, and the words at hand."""

from collections.abc import Iterable, Sequence

from nbot.language.names import NARRATOR, USER, short_name
from nbot.prompt.request import ReplyRequest
from nbot.responders.stub.claims import Claim
from nbot.responders.stub.knowing import Knowledge
from nbot.responders.stub.manner import manner_of
from nbot.responders.stub.phrasebook import Picker

WARM_ABOVE, COLD_BELOW = 25, -8


class Speaker:
    def __init__(self, request: ReplyRequest) -> None:
        self.request, self.id = request, request.speaker
        self.manner = manner_of(request.stage.cast[request.speaker], request.language)
        self.picker = Picker(request, self.manner.formal)
        self.knows = Knowledge(request)
        line = request.answering
        self.line = line if line and line.speaker not in (request.speaker, NARRATOR) else None
        self.other = self.line.speaker if self.line else ""
        self.tone = self.tone_with(self.other)

    def address(self, who: str) -> None:
        self.tone = self.tone_with(who)
        self.picker.forget("name")
        self.picker.fill(name=self.name_of(who))

    def name_of(self, who: str) -> str:
        stage = self.request.stage
        if who == USER and not stage.user:
            return ""
        return short_name(stage.everyone.names.get(who, ""))

    def feels(self, other: str, dimension: str) -> float:
        return self.request.context.feelings.get(other, {}).get(dimension, 0)

    def warmth_for(self, other: str) -> float:
        liking = self.feels(other, "affection") + 0.5 * self.feels(other, "trust")
        return liking - 1.2 * self.feels(other, "rivalry")

    def tone_with(self, other: str) -> str:
        warmth = self.warmth_for(other)
        return "warm" if warmth > WARM_ABOVE else "cold" if warmth < COLD_BELOW else "neutral"

    def say(self, path: str, **slots: str) -> str:
        """A sentence from that list, or from its part for this tone or this character's trait."""
        self.picker.fill(**slots)
        paths = (f"{path}.{self.manner.traits[0]}", f"{path}.{self.tone}", f"{path}.neutral", path)
        return self.picker.pick_or_repeat(*(each for each in paths if each in self.picker.book))

    def fresh(self, claims: Iterable[Claim]) -> str:
        """The first that they may say, and that nobody has said lately."""
        for claim in claims:
            if not self.picker.has_heard(claim.text) and self.knows.may_say(claim.text):
                return self.picker.noted(claim.text)
        return ""

    def state(self, claims: Iterable[Claim]) -> str:
        """Something new if they have it. Otherwise they say that they have said it."""
        allowed = [claim for claim in claims if self.knows.may_say(claim.text)]
        if not allowed:
            return ""
        return self.fresh(allowed) or self.again(allowed[0].text)

    def recount(self, claims: Sequence[Claim]) -> str:
        """The author wrote these to go together, so a short one brings the next along."""
        first = self.fresh(claims)
        if not first:
            return self.state(claims)
        is_short = len(first) < (25 if self.request.language == "zh" else 90)
        return self.join(first, self.fresh(claims) if is_short else "")

    def again(self, text: str) -> str:
        """The text, owned up to as a repeat if it is one."""
        times = sum(text in line for line in self.request.own_lines)
        if times > 1 and self.picker.chance(0.5):
            return self.say("again.enough")
        if times:
            return self.join(self.say("again.own"), text)
        return self.join(self.say("again.others"), text) if self.picker.has_heard(text) else text

    def join(self, *parts: str) -> str:
        return ("" if self.request.language == "zh" else " ").join(filter(None, parts))
