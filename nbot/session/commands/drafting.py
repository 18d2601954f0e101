"""Help with the user's own next line."""

from contextlib import aclosing

from nbot.drama.suggestions import suggestions
from nbot.language.errors import refuse
from nbot.language.names import NARRATOR, USER
from nbot.language.phrases import say, verbatim, words
from nbot.language.text import clean, cut_at_sentence, key_terms
from nbot.models.model import Loading, Messages, Reading
from nbot.prompt.builder import build_prompt
from nbot.prompt.request import ReplyRequest
from nbot.responders.protocol import ModelResponder
from nbot.review.labels import split_label
from nbot.review.thinking import without_thinking
from nbot.session.commands.table import Command
from nbot.session.controls import Controls
from nbot.session.events import Events, Report
from nbot.story.arguments import Arguments
from nbot.story.state import StoryState
from nbot.world.chance import derive_seed

HINT_CHARS, FACTS_SHOWN = 300, 5


async def ideas(controls: Controls) -> list[str]:
    state, checker = controls.state, controls.briefing.checker
    broken = [fact.id for fact in state.facts.values() if await checker.holds(fact.breaks_when)]
    heard = [line for line in controls.story.window() if not line.is_aside]
    return suggestions(state, heard, broken)


async def impersonate(controls: Controls, arguments: Arguments) -> Events:
    hint = arguments.text()[:HINT_CHARS] if arguments else ""
    if responder := controls.voices.default.with_model:
        written = ""
        # The narrator is shown only what was said before everyone, and so is safe to start from.
        request = await controls.briefing.as_things_stand(
            NARRATOR, controls.clock.now(), responder.sizing
        )
        messages = _prompt(controls.state, request, responder, hint)
        seed = derive_seed(request.seed, "impersonate", next(controls.drafts))
        async with aclosing(
            responder.model.stream(messages, request.stage.reply_tokens, seed)
        ) as chunks:
            async for chunk in chunks:
                if controls.stopped:
                    return
                if isinstance(chunk, Loading | Reading):
                    yield chunk
                written += chunk if isinstance(chunk, str) else ""
        if not (line := _first_line(controls.state, written)):
            raise refuse("idea.empty")
    elif offered := await ideas(controls):
        line = max(offered, key=lambda each: len(set(key_terms(each)) & set(key_terms(hint))))
    else:
        raise refuse("idea.none")
    yield Report(say("idea.drafted", name=controls.state.user_name), [verbatim(line)], draft=line)


def _prompt(
    state: StoryState, request: ReplyRequest, responder: ModelResponder, hint: str
) -> Messages:
    language, name = request.language, state.user_name
    system, story = build_prompt(request, responder.sizing).opening
    known = [fact.text for fact in state.facts.values() if USER in state.knowers[fact.id]]
    tail = [words(language, "idea.knows", name=name, text=text) for text in known[-FACTS_SHOWN:]]
    hint = hint and words(language, "idea.hint", text=hint)
    tail.append(words(language, "idea.cue", name=name, hint=hint))
    return [system, {**story, "content": "\n\n".join([story["content"], *tail])}]


def _first_line(state: StoryState, written: str) -> str:
    for line in clean(without_thinking(written)).splitlines():
        who, text = split_label(line, state.everyone)
        if who not in (None, USER):
            break
        if text := text.strip().lstrip("/"):  # A model does not get to type commands.
            return cut_at_sentence(text, state.config.max_chars_per_turn)
    return ""


COMMANDS = [Command("impersonate", impersonate)]
