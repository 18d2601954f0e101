"""Running a sub-command, each of which imports only what it needs."""

import io
import os
import pkgutil
import sys
from collections.abc import Sequence

from nbot.language.errors import NbotError, ReplyError, system_cause
from nbot_tui.cli.interrupts import raise_on_signals
from nbot_tui.cli.output import Status, tell
from nbot_tui.cli.parser import language_in, parse


def dispatch(argv: Sequence[str] | None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # The same bytes under any locale.
            stream.reconfigure(encoding="utf-8", errors="replace", newline="\n")
    language = language_in(words)
    try:
        raise_on_signals()
        arguments = parse(words, language)
        status: int = pkgutil.resolve_name(arguments.handler)(arguments)
        sys.stdout.flush()
    except NbotError as error:
        tell(error.phrase, language)
        return Status.FAILED if isinstance(error, ReplyError) else Status.BAD_INPUT
    except OSError as error:  # Files explain their own errors, so this is standard output.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            return Status.PIPE_CLOSED
        tell(system_cause(error), language)
        return Status.BAD_INPUT
    return status
