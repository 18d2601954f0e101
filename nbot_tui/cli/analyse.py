"""`nbot analyse`: the dynamics of a draft, a chat or a save as it stands."""

from argparse import Namespace
from pathlib import Path

from rich.console import Console
from rich.text import Text

from nbot.formats.detect import check_replaceable
from nbot.formats.exports.jsonl import as_json
from nbot.inputs.files import replacing
from nbot.lab.analysis import Analysis, analysis_of
from nbot.lab.verdicts import findings_in, tables_of
from nbot.language.phrases import Phrase, words
from nbot_tui.cli.flags import options_from
from nbot_tui.cli.interrupts import blocking, run_until_interrupted
from nbot_tui.cli.output import Status, show, tell
from nbot_tui.summaries import findings_and_tables


def analyse(arguments: Namespace) -> int:
    language, notices = arguments.lang, list[Phrase]()
    if arguments.report:
        check_replaceable(arguments.report, ".html")

    async def read() -> Analysis:
        with blocking():
            return await analysis_of(
                Path(arguments.file).expanduser(), options_from(arguments), notices
            )

    analysis = run_until_interrupted(read())
    for notice in notices:
        tell(notice, language)
    if arguments.report:
        from nbot.lab.report import analysis_page

        with replacing(arguments.report) as out:
            out.write(analysis_page(analysis, language))
    phrases = [finding.phrase for finding in findings_in(analysis)]
    if arguments.json:
        show(
            as_json(analysis.to_json() | {"findings": [each.render(language) for each in phrases]})
        )
        return Status.OK
    console = Console(highlight=False)
    console.print(Text(words(language, "draft.title", title=analysis.title) + "\n", "bold"))
    console.print(findings_and_tables(phrases, tables_of(analysis, language), language))
    console.print(Text(words(language, "draft.note"), "dim"))
    return Status.OK
