"""`nbot doctor`: folders, settings, and whether the chosen models answer."""

import os
import platform
import sqlite3
from argparse import Namespace
from pathlib import Path

from nbot import __version__
from nbot.formats.settings import settings_path
from nbot.inputs import folders
from nbot.language.errors import NbotError
from nbot.language.phrases import Language, Phrase, say, verbatim
from nbot.models.profile import LOCAL, STUB, ModelProfile
from nbot.models.runtime import runtime_name
from nbot.responders.lookup import installed, load
from nbot.session.startup import profile_for
from nbot_tui.cli.flags import options_from
from nbot_tui.cli.interrupts import run_until_interrupted
from nbot_tui.cli.output import Status, show
from nbot_tui.themes import find_themes, user_folder


def doctor(arguments: Namespace) -> int:
    language: Language = arguments.lang
    healthy = True

    def report(phrase: Phrase, *, good: bool = True) -> None:
        nonlocal healthy
        healthy &= good
        show(f"{'✓' if good else '✗'} {phrase.render(language)}")

    versions = f"Python {platform.python_version()}, SQLite {sqlite3.sqlite_version}"
    report(verbatim(f"nbot {__version__}, {versions}"))
    report(say("cli.doctor_settings", path=str(settings_path())))
    report(say("cli.doctor_saves", path=str(folders.saves_folder())))
    if not _is_writable(folders.saves_folder()):
        report(say("cli.doctor_read_only"), good=False)
    themes, problems = find_themes()
    report(say("cli.doctor_themes", names=list(themes), path=str(user_folder())))
    for problem in problems.values():
        report(problem, good=False)
    report(say("cli.doctor_responders", names=sorted(installed())))
    if runtime_name():
        report(say("cli.doctor_runtime", name=runtime_name(), path=str(folders.models_folder())))
    options = options_from(arguments, interactive=True)
    profiles = [profile_for(options)]
    if not (options.base_url or options.responder or options.local):
        profiles += map(
            options.settings.profile_named, sorted(set(options.settings.speakers.values()))
        )
    for profile in profiles:
        try:
            report(_check(profile))
        except NbotError as error:
            report(error.phrase, good=False)
    return Status.OK if healthy else Status.FAILED


def _is_writable(folder: Path) -> bool:
    nearest = next(each for each in (folder, *folder.absolute().parents) if each.exists())
    return nearest.is_dir() and os.access(nearest, os.W_OK)


def _check(profile: ModelProfile) -> Phrase:
    if profile.responder == STUB:
        return say("cli.doctor_stub")
    if profile.responder not in ("openai", LOCAL):
        load(profile)
        return say("cli.doctor_plugin", name=profile.responder)
    from nbot.models.probe import try_model

    return say(
        "general.at",
        place=profile.base_url or runtime_name(),
        problem=run_until_interrupted(try_model(profile)),
    )
