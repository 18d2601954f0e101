"""`nbot simulate`: a script over many seeds, strategies and what-ifs."""

import os
from argparse import Namespace
from collections.abc import Sequence

from rich.console import Console
from rich.text import Text

from nbot.formats.detect import check_replaceable
from nbot.formats.exports.jsonl import as_json
from nbot.inputs.files import replacing
from nbot.lab.scripts import Entry
from nbot.lab.simulation import Plan, rehearse, variant_object
from nbot.lab.summary import Summary
from nbot.language.errors import refuse
from nbot.language.phrases import Phrase, say, words
from nbot.models.profile import STUB
from nbot.session.startup import Options, profile_for
from nbot.storage.new_file import check_free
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
        show(as_json({"variants": [variant_object(each, options.language) for each in summaries]}))
    else:
        console = Console(highlight=False)
        console.print(Text(words(options.language, "lab.report", title=title) + "\n", "bold"))
        for summary in summaries:
            console.print(Text(summary.title().render(options.language), "bold underline"))
            console.print(summary_view(summary, options.language))
        console.print(Text("\n".join(note.render(options.language) for note in notes), "dim"))
    failed = any(run.first_failure for summary in summaries for run in summary.runs)
    return Status.FAILED if failed else Status.OK


async def _rehearse(
    arguments: Namespace, options: Options, script: Sequence[Entry]
) -> tuple[str, list[Summary]]:
    notices: list[Phrase] = []
    # A model server is the bottleneck, and would only queue more requests.
    workers = arguments.workers or (os.cpu_count() if profile_for(options).responder == STUB else 1)
    plan = Plan(
        arguments.runs,
        arguments.strategy or (),
        arguments.what_if or (),
        arguments.against,
        workers or 1,
    )
    with progress_bar(words(options.language, "cli.rehearsing")) as progress:
        found = await rehearse(script, options, plan, notices, progress)
    for notice in notices:
        tell(notice, options.language)
    return found
