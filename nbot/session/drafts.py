"""Making a story from a writer's draft."""

from collections.abc import Callable

from nbot.formats.drafts import Draft
from nbot.formats.staged_drafts import Heading, staged
from nbot.language.phrases import say
from nbot.session import lines
from nbot.session.startup import Options, new_story
from nbot.storage.in_memory import InMemoryStore
from nbot.story import slots
from nbot.story.nodes import Change
from nbot.story.scene import Scene
from nbot.story.story import Story

WINDOW_MESSAGES = 50


async def story_of_draft(
    draft: Draft, scene: Scene, options: Options, progress: Callable[[int, int], None]
) -> InMemoryStore:
    """Each speech is a turn and a step for undo, and moves relations as a typed line would."""
    store = await new_story(scene, options)
    story = await Story.open(store)
    state, time, total = story.state, store.head.time, len(draft.passages)
    for passage in staged(draft, scene):
        if isinstance(passage, Heading):
            away = tuple(who for who in state.cast if who not in passage.present)
            if passage.title or away:
                note = say("story.scene", title=passage.title) if passage.title else None
                await story.record(
                    "command", time, note=note, changes=[state.change(slots.AWAY, away)]
                )
            continue
        story.begin_entry()
        is_speech, changes = passage.role == "character", window_moved(story)
        passage.name = state.name_of(passage.speaker)
        if is_speech:
            exchange = lines.exchange_of(story, passage, None)
            exchange.real_time_context = {}
            changes += [
                *lines.turn_start(state, time),
                *lines.effects_of(story, passage, exchange).changes,
            ]
        await story.record("message", time, message=passage, changes=changes, new_turn=is_speech)
        progress(story.head.number, total)
    progress(total, total)
    return store


def window_moved(story: Story) -> list[Change]:
    """An import keeps only its newest lines in the prompt, whatever their size."""
    number, state = story.head.number, story.state
    if number - state[slots.LEFT_PROMPT_UP_TO] < 2 * WINDOW_MESSAGES:
        return []
    return [state.change(slots.LEFT_PROMPT_UP_TO, number - WINDOW_MESSAGES)]
