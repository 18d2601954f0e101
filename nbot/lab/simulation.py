"""A whole simulation, as `nbot simulate` and the pytest fixture both ask for it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from nbot.lab.findings import findings_of
from nbot.lab.rehearsal import Moment, Rehearsal, Variant
from nbot.lab.scripts import Entry
from nbot.lab.summary import Summary, summaries_of
from nbot.language.errors import refuse
from nbot.language.phrases import Language, Phrase
from nbot.session.startup import Options, known_strategy, save_among, scene_for
from nbot.storage.save_file import open_save, write_save
from nbot.story.scene import Scene
from nbot.story.staging import scene_of
from nbot.story.story import Story


class Plan(NamedTuple):
    runs: int
    strategies: Sequence[str] = ()
    what_if: Sequence[str] = ()
    against: str | None = None
    workers: int = 1


async def rehearse(
    script: Sequence[Entry],
    options: Options,
    plan: Plan,
    notices: list[Phrase],
    progress: Callable[[int, int], None] = lambda *_: None,
) -> tuple[str, list[Summary]]:
    """The scene's title, and a summary for each variant. `options.save` keeps the last run."""
    if plan.against and plan.what_if:
        raise refuse("cli.against_alone")
    drafts = [options, *([replace(options, files=[plan.against])] if plan.against else [])]
    starts = [await _starting_point(each, notices) for each in drafts]
    seeds = range(options.seed or 0, (options.seed or 0) + plan.runs)
    found: list[list[Summary]] = []
    for start, scene in starts:
        strategies = map(known_strategy, plan.strategies or [scene.config.speaker_strategy])
        what_ifs = [(), tuple(plan.what_if)] if plan.what_if else [()]
        variants = [
            Variant(each, change) for each in dict.fromkeys(strategies) for change in what_ifs
        ]
        rehearsal = Rehearsal(start, script, options)
        found.append(await summaries_of(rehearsal, variants, seeds, plan.workers, progress))
    if options.save:
        write_save(options.save, (await rehearsal.play(variants[-1], seeds[0]))[0])
    for first, second in zip(*found, strict=True) if plan.against else ():
        second.baseline, second.draft = first, Path(plan.against or "").name
    return starts[0][1].title, [summary for each in found for summary in each]


def variant_object(summary: Summary, language: Language) -> dict[str, Any]:
    return summary.to_json() | {"findings": [f.render(language) for f in findings_of(summary)]}


async def _starting_point(options: Options, notices: list[Phrase]) -> tuple[Scene | Moment, Scene]:
    if path := save_among(options):
        async with open_save(path, write=False) as store:
            story = await Story.open(store)
            return await Moment.of(story, story.head.time), scene_of(story.state)
    scene = scene_for(options, notices)
    return scene, scene
