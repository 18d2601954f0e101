"""A character's reply: a reaction, something on the subject, and a touch of their own voice."""

import re

from nbot.language.names import NARRATOR, USER, short_name
from nbot.language.text import fold, key_terms, sentences
from nbot.prompt.request import ReplyRequest
from nbot.responders.stub.manner import Manner, manner_of
from nbot.responders.stub.phrasebook import Picker, Saying
from nbot.responders.stub.topics import subjects_of, telling_terms
from nbot.review.cues import read

WARM_ABOVE = 25
COLD_BELOW = -8
ATTEMPTS = 8

# Each cue's intent, the most pressing first.
_INTENTS = {
    "threat": "insult",
    "accusation": "accusation",
    "insult": "insult",
    "distrust": "accusation",
    "apology": "apology",
    "love": "warmth",
    "secret": "secret",
    "thanks": "thanks",
    "promise": "promise",
    "challenge": "challenge",
    "coldness": "challenge",
    "news": "news",
    "greeting": "greeting",
    "farewell": "farewell",
    "request": "request",
    "warmth": "warmth",
    "praise": "warmth",
    "trust": "warmth",
}
_HOSTILE = ("insult", "accusation", "challenge")
_PLEASANTRIES = ("warmth", "thanks", "greeting", "farewell", "request", "apology", "promise")
_KINDS_OF_QUESTION = {
    "who": re.compile(r"\bwho\b|谁"),
    "why": re.compile(r"\bwhy\b|为什么|为何|怎么会"),
    "where": re.compile(r"\bwhere\b|哪里|哪儿|在哪"),
    "when": re.compile(r"\bwhen\b|什么时候|何时|几点"),
    "open": re.compile(r"\b(?:what|how|which)\b|什么|怎么|怎样|如何|多少|呢"),
}
_PROPOSAL = re.compile(r"\b(?:should|shall|ought to)\b|应该|要不要|不如")
_REMEMBERED = re.compile(r"[“「](.*?)[”」](?: |$)")


def speak(request: ReplyRequest) -> str:
    manner = manner_of(request.stage.cast[request.speaker], request.language)
    picker = Picker(request, manner.formal)
    for _ in range(ATTEMPTS):
        if (text := _Reply(request, manner, picker).compose()) not in request.own_lines:
            break
    return text


class _Reply:
    def __init__(self, request: ReplyRequest, manner: Manner, picker: Picker) -> None:
        self.request, self.manner, self.picker = request, manner, picker
        line = request.answering
        self.line = line if line and line.speaker not in (request.speaker, NARRATOR) else None
        self.to_user = bool(self.line and self.line.speaker == USER)
        self.tone = self._tone_with(self.line.speaker) if self.line else "neutral"
        # Mood varies: friends are not always tender, nor rivals always at it.
        if not self.to_user and picker.chance(0.25):
            self.tone = "neutral"
        picker.slots.clear()
        if self.line and (not self.to_user or request.stage.user):
            picker.fill(name=short_name(self.line.name))

    def compose(self) -> str:
        picker, intent = self.picker, self._intent()
        topic = self._topic(intent)
        picker.fill(topic=topic)
        parts = [self._gap(), self._reaction(intent, bool(topic))]
        own = self._known(topic) if intent not in ("greeting", "farewell") else ""
        if topic and self.to_user and topic.lower() not in f"{parts[1]}{own}".lower():
            parts.append(picker.pick_or_repeat(f"topic.{self.tone}", "topic.neutral"))
        parts.append(own or self._voice(needed=not parts[1] or intent == "open"))
        if not any(parts):
            parts.append(picker.pick_or_repeat(f"react.remark.{self.tone}"))
        if intent != "farewell":
            parts.append(self._hand_on())
        return self._set_out([part for part in parts if part], self._gesture())

    def _tone_with(self, other: str) -> str:
        if not (feeling := self.request.context.feelings.get(other)):
            return "neutral"
        warmth = feeling["affection"] + 0.5 * feeling["trust"] - 1.2 * feeling["rivalry"]
        return "warm" if warmth > WARM_ABOVE else "cold" if warmth < COLD_BELOW else "neutral"

    def _intent(self) -> str:
        if not (line := self.line):
            return "open"
        me, roster = self.request.speaker, self.request.stage.everyone
        reading = read(line.text, roster)
        called = roster.addressed(line.text)
        aimed = {cue.name: target or line.listener or me for cue, target in reading.found}
        for cue, intent in _INTENTS.items():
            if cue not in aimed:
                continue
            if intent in _HOSTILE and aimed[cue] != me:
                if aimed[cue] in roster.names and not (me in called and reading.is_question):
                    self.picker.fill(other=short_name(roster.names[aimed[cue]]))
                    return "defend" if self._tone_with(aimed[cue]) == "warm" else "onlooker"
            elif aimed[cue] == me:
                if self.to_user or self.picker.chance(self._odds(intent)):
                    return intent
            elif self.to_user and intent not in ("warmth", "thanks", "apology"):
                return intent
        if reading.is_question:
            asked = fold(next((s for s in sentences(line.text)[::-1] if "?" in fold(s)), line.text))
            return (
                next(
                    (k for k, signs in _KINDS_OF_QUESTION.items() if signs.search(asked)), "yes_no"
                )
                + "?"
            )
        if _PROPOSAL.search(fold(line.text)):
            return "proposal"
        return "open" if not self.to_user and self.picker.chance(0.3) else "remark"

    @staticmethod
    def _odds(intent: str) -> float:
        """Two characters left to themselves would trade thanks, or barbs, for ever."""
        return 0.35 if intent in _PLEASANTRIES else 0.7

    def _topic(self, intent: str) -> str:
        subjects = subjects_of(self.request.stage)
        if intent != "open" and self.line:
            return subjects.of(self.line)
        choices = subjects.pressing or subjects.standing
        return self.picker.rng.choice(choices) if choices else ""

    def _gap(self) -> str:
        level = self.request.context.real_time_context["continuity_level"]
        if level in ("first_contact", "continuous"):
            return ""
        self.picker.fill(elapsed=self.request.context.real_time_context["elapsed_label"])
        return self.picker.pick_or_repeat(
            f"gap.{level}.{'cold' if self.tone == 'cold' else 'kind'}"
        )

    def _reaction(self, intent: str, has_topic: bool) -> str:
        picker, tone = self.picker, self.tone
        if intent == "open":
            return picker.pick("raise")
        if intent in ("defend", "onlooker"):
            return picker.pick(intent, f"react.remark.{tone}")
        if intent.endswith("?"):
            answer = picker.pick(f"answer.{intent[:-1]}", "answer.any")
            coloured = tone != "neutral" and (self.to_user or picker.chance(0.5))
            opening = picker.pick(f"react.question.{tone}") if coloured else ""
            return self._join([opening, answer or picker.pick_or_repeat("answer.any")])
        if intent == "remark":
            about = [f"topic.{tone}"] if has_topic and picker.chance(0.6) else []
            return picker.pick(
                *about, f"react.remark.{tone}", f"topic.{tone}", "react.remark.neutral"
            )
        if self.to_user:
            return picker.pick_or_repeat(f"react.{intent}.{tone}")
        return picker.pick(f"react.{intent}.{tone}", f"react.remark.{tone}")

    def _known(self, topic: str) -> str:
        """What they have to say on the subject: lore, a memory, or one of their own lines."""
        picker, context = self.picker, self.request.context
        terms = key_terms(self.line.text if self.line and self.to_user else topic)
        if not terms:
            return ""
        facts = [
            first
            for entry in context.lore
            if not entry.constant
            for first in sentences(entry.content)[:1]
        ]
        if told := picker.pick_from(
            [Saying(f, f) for f in facts if len(f) < 160 and "{" not in f and ":" not in f]
        ):
            return told
        remembered = [next(iter(_REMEMBERED.findall(m.text)), m.text) for m in context.memories]
        remembered += [line.text for line, _ in context.recall.lines[:3] if line.speaker == USER]
        for text in remembered if self.to_user else ():
            for sentence in sentences(text):
                if (
                    telling_terms(sentence).intersection(terms)
                    and self.line
                    and sentence not in self.line.text
                ):
                    picker.fill(memory=sentence.strip('"「」*.。 '))
                    return picker.pick("recall")
        lines = [saying for term in terms for saying in self.manner.by_term.get(term, ())]
        return picker.pick_from(lines)

    def _voice(self, needed: bool) -> str:
        picker = self.picker
        if not needed and picker.chance(0.35):
            return ""
        own = picker.pick_from(self.manner.lines) if needed or picker.chance(0.55) else ""
        return own or picker.pick(*(f"trait.{trait}.lines" for trait in self.manner.traits))

    def _hand_on(self) -> str:
        request, picker = self.request, self.picker
        leads = request.stage.config.speaker_strategy == "narrator_driven"
        others = [who for who in request.callable if not self.line or who != self.line.speaker]
        if leads:
            others = others or list(request.callable)
        if others and picker.chance(0.9 if leads else 0.15):
            other = picker.rng.choice(others)
            handle = request.stage.cast[other].short_name
            picker.fill(other=handle if request.stage.everyone.find(handle) == other else other)
            return picker.pick_or_repeat(f"call.{self._tone_with(other)}", "call.neutral")
        return picker.pick("ask_back") if self.line and picker.chance(0.18) else ""

    def _gesture(self) -> str:
        picker = self.picker
        if picker.chance(0.5):
            return ""
        own = picker.pick_from(self.manner.gestures) if picker.chance(0.4) else ""
        pools = [f"trait.{trait}.gestures" for trait in self.manner.traits]
        pools.insert(0 if picker.chance(0.3) else len(pools), f"gesture.{self.tone}")
        return own or picker.pick(*pools)

    def _join(self, parts: list[str]) -> str:
        return ("" if self.request.language == "zh" else " ").join(filter(None, parts))

    def _set_out(self, parts: list[str], gesture: str) -> str:
        opening, closing = "「」" if self.request.language == "zh" else '""'
        while True:
            speech = f"{opening}{self._join(parts)}{closing}"
            text = f"*{gesture}* {speech}" if gesture else speech
            if len(text) <= self.request.stage.config.max_chars_per_turn:
                return text
            if not gesture and len(parts) == 1:
                return text
            parts, gesture = parts if gesture else parts[:-1], ""
