"""`nbot library`."""

from argparse import Namespace
from collections import Counter
from pathlib import Path

from nbot.formats import library as shelf
from nbot.formats.exports.jsonl import as_json
from nbot.inputs import limits
from nbot.language.errors import refuse
from nbot.language.phrases import words
from nbot_tui.cli.output import Status, progress_bar, show, tell


def library(arguments: Namespace) -> int:
    if arguments.verb == "add":
        return _add(arguments)
    items = shelf.search(" ".join(arguments.files), limits.LIBRARY_FILES)
    if arguments.json:
        show(as_json({"items": [item._asdict() | {"path": str(item.path)} for item in items]}))
    elif not items:
        show(words(arguments.lang, "library.empty"))
    for item in () if arguments.json else items:
        kind = words(arguments.lang, f"library.{item.kind}")
        show(f"{kind}\t{item.name}\t{', '.join(item.tags)}".rstrip())
    return Status.OK


def _add(arguments: Namespace) -> int:
    if not arguments.files:
        raise refuse("library.needs_path")
    with progress_bar(words(arguments.lang, "library.adding")) as progress:
        added = shelf.add([Path(each).expanduser() for each in arguments.files], progress)
    for problem in added.problems:
        tell(problem, arguments.lang)
    counts = Counter(item.kind for item in added.items)
    totals = {"unchanged": len(added.unchanged), "skipped": len(added.problems)}
    show(
        as_json({"added": counts, **totals})
        if arguments.json
        else added.summary.render(arguments.lang)
    )
    has_failed = added.problems and not added.items and not added.unchanged
    return Status.BAD_INPUT if has_failed else Status.OK
