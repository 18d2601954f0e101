"""`nbot simulate`: a script over many seeds, strategies and what-ifs."""

import os
from argparse import Namespace
from collections.abc import Sequence

from rich.console import Console
from rich.text import Text

from nbot.formats.detect import check_replaceable
from nbot.formats.exports.jsonl import as_json
from nbot.inputs.files import replacing
from nbot.lab.findings import findings_of
from nbot.lab.rehearsal import Moment, Rehearsal, Variant
from nbot.lab.scripts import Entry
from nbot.lab.summary import Summary, summaries_of
from nbot.language.errors import refuse
from nbot.language.phrases import Language, Phrase, say, words
from nbot.models.profile import STUB
from nbot.session.startup import Options, known_strategy, profile_for, save_among, scene_for
from nbot.storage.new_file import check_free
from nbot.storage.save_file import open_save, write_save
from nbot.story.scene import Scene
from nbot.story.staging import scene_of
from nbot.story.story import Story
from nbot_tui.cli.flags import options_from
from nbot_tui.cli.interrupts import run_until_interrupted
from nbot_tui.cli.output import Status, progress_bar, show, tell
from nbot_tui.cli.run import read_script
from nbot_tui.summaries import summary_view


def simulate(arguments: Namespace) -> int:
    with read_script(arguments.script) as entries:
        script = list(entries)
    options = options_from(arguments, strategy=None)
    if arguments.report:
        check_replaceable(arguments.report, ".html")
    if options.save:
        check_free(options.save)
        if arguments.runs > 1:
            raise refuse("cli.save_one_run")
    title, summaries = run_until_interrupted(_rehearse(arguments, options, script))
    notes = [say("lab.stub_note")] if profile_for(options).responder == STUB else []
    notes += [say("lab.spread_note"), say("lab.open_note")]
    if arguments.report:
        from nbot.lab.report import report_page

        with replacing(arguments.report) as out:
            out.write(report_page(title, summaries, notes, options.language))
    if arguments.json:
        show(as_json({"variants": [_variant_object(each, options.language) for each in summaries]}))
    else:
        console = Console(highlight=False)
        console.print(Text(words(options.language, "lab.report", title=title) + "\n", "bold"))
        for summary in summaries:
            console.print(Text(summary.title().render(options.language), "bold underline"))
            console.print(summary_view(summary, options.language))
        console.print(Text("\n".join(note.render(options.language) for note in notes), "dim"))
    failed = any(run.first_failure for summary in summaries for run in summary.runs)
    return Status.FAILED if failed else Status.OK


def _variant_object(summary: Summary, language: Language) -> dict[str, object]:
    return summary.to_json() | {"findings": [f.render(language) for f in findings_of(summary)]}


async def _rehearse(
    arguments: Namespace, options: Options, script: Sequence[Entry]
) -> tuple[str, list[Summary]]:
    start, scene = await _starting_point(options)
    strategies = map(known_strategy, arguments.strategy or [scene.config.speaker_strategy])
    what_ifs = [(), tuple(arguments.what_if)] if arguments.what_if else [()]
    variants = [
        Variant(each, what_if) for each in dict.fromkeys(strategies) for what_if in what_ifs
    ]
    seeds = range(options.seed or 0, (options.seed or 0) + arguments.runs)
    # A model server is the bottleneck, and would only queue more requests.
    workers = arguments.workers or (os.cpu_count() if profile_for(options).responder == STUB else 1)
    rehearsal = Rehearsal(start, script, options)
    with progress_bar(words(options.language, "cli.rehearsing")) as progress:
        summaries = await summaries_of(rehearsal, variants, seeds, workers or 1, progress)
    if options.save:
        write_save(options.save, (await rehearsal.play(variants[-1], seeds[0]))[0])
    return scene.title, summaries


async def _starting_point(options: Options) -> tuple[Scene | Moment, Scene]:
    if path := save_among(options):
        async with open_save(path, write=False) as store:
            story = await Story.open(store)
            return await Moment.of(story, story.head.time), scene_of(story.state)
    notices: list[Phrase] = []
    scene = scene_for(options, notices)
    for notice in notices:
        tell(notice, options.language)
    return scene, scene
