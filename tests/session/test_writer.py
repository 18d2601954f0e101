import asyncio
from pathlib import Path

import pytest

from nbot.group import SpeakerScheduler
from nbot.group.models import STRATEGIES
from nbot.language.errors import ReplyError
from nbot.story.nodes import Annotation
from nbot.world import WorldEngine
from tests.support.table import scene_with


@pytest.fixture(params=[None, Path("story.nbot")], ids=["in memory", "in a save"])
async def table(seat, request):
    return await seat(save=request.param)


def start_job(table):
    """It is tied to the present head, and ends when the event that this gives is set."""
    node, may_end = table.story.head.id, asyncio.Event()

    async def job():
        await may_end.wait()
        return Annotation(node, "trial", "Noted.")

    table.session.writer.start(job)
    return may_end


async def test_entries_given_at_once_are_played_one_after_the_other(table):
    await asyncio.gather(*(table.play(f"/as ann Line {n}.") for n in range(5)))
    assert await table.texts() == [f"Line {n}." for n in range(5)]
    await table.play("/undo")
    assert len(await table.texts()) == 4


async def test_nothing_is_recorded_outside_an_entry(table):
    with pytest.raises(RuntimeError):
        await table.session.record(None)


async def test_a_jobs_result_keeps_redo_and_rewinds_with_its_node(table):
    await table.play("/as ann One.")
    may_end = start_job(table)
    await table.play("/as ann Two.", "/undo")
    may_end.set()
    await table.session.writer.finish_jobs()
    await table.play("/redo")
    assert await table.texts() == ["One.", "Two."]
    assert (await table.story.store.annotations("trial", 1))[0].text == "Noted."
    await table.play("/undo", "/undo")
    assert await table.story.store.annotations("trial", 1) == []


async def test_a_jobs_result_is_dropped_when_the_story_has_left_its_branch(table):
    await table.play("/as ann One.", "/mark one")
    may_end = start_job(table)
    await table.play("/undo", "/as ann Other.")
    may_end.set()
    await table.session.writer.finish_jobs()
    await table.play("/goto one")
    assert await table.story.store.annotations("trial", 1) == []


async def test_a_job_that_fails_is_told_with_the_next_entry(table):
    async def job():
        raise ReplyError("The server is down.")

    table.session.writer.start(job)
    await table.session.writer.finish_jobs()
    assert "server is down" in (await table.play("/as ann One.")).notices


@pytest.mark.parametrize("strategy", STRATEGIES)
async def test_play_goes_through_the_specifications_classes(seat, monkeypatch, strategy):
    calls, seen = set(), []

    def watch(owner, name):
        real = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *a: calls.add(name) or real(*a))

    watch(SpeakerScheduler, "plan")
    watch(WorldEngine, "choose")
    watch(WorldEngine, "narrations_due")
    table = await seat(scene_with("Ann", "Bob", speaker_strategy=strategy, auto_narrate=True))
    group = table.state.group

    class Watching:
        async def reply(self, request):
            seen.append((group.active_speaker, list(group.speaker_queue)))
            yield "Hm."

    table.voiced_by(Watching())
    await table.play("Hello")
    assert calls == {"plan", "narrations_due"} | (
        {"choose"} if strategy == "world_engine" else set()
    )
    seen.clear()
    await table.play("/set round_robin_mode sequential", "/queue bob ann", "Well?")
    assert seen == [("bob", ["ann"]), ("ann", [])]
    assert (group.active_speaker, group.speaker_queue) == ("", [])
