"""Scripts: exactly what a person would type, one entry a line."""

from collections.abc import AsyncIterator, Iterable, Iterator
from contextlib import aclosing
from functools import partial
from typing import BinaryIO, NamedTuple

from nbot.inputs import limits
from nbot.inputs.files import check_size
from nbot.language.errors import located, refuse
from nbot.language.phrases import say
from nbot.session.events import Checked, Event, Failure
from nbot.session.session import Session


class Entry(NamedTuple):
    place: str
    text: str
    line: int = 0


def lines_of(stream: BinaryIO, name: str) -> Iterator[str]:
    """A line at a time, so that a script on a pipe plays as it arrives."""
    size = 0
    for number, line in enumerate(
        iter(partial(stream.readline, limits.SCRIPT_LINE_BYTES + 1), b""), 1
    ):
        with located(f"{name}:{number}"):
            check_size(size := size + len(line), limits.SCRIPT_BYTES)
            check_size(len(line), limits.SCRIPT_LINE_BYTES)
            try:
                if b"\0" in line[:2] and number == 1:  # UTF-16 without its mark.
                    raise refuse("file.not_utf8", line=number)
                text = line.decode("utf-8-sig")
            except UnicodeDecodeError:
                raise refuse("file.not_utf8", line=number) from None
        yield from text.rstrip("\r\n").split("\r")


def entries_of(lines: Iterable[str], name: str) -> Iterator[Entry]:
    held: list[str] = []
    first = 0
    for number, line in enumerate(lines, start=1):
        line = line.rstrip()
        if not held and (not line or line.lstrip().startswith("#")):
            continue
        first = first if held else number
        held.append(line.removesuffix("\\"))
        if not line.endswith("\\"):
            yield Entry(f"{name}:{first}", "\n".join(held), first)
            held = []
    if held:
        yield Entry(f"{name}:{first}", "\n".join(held), first)


async def play_entries(session: Session, entries: Iterable[Entry]) -> AsyncIterator[Event]:
    """Bad input ends the script with an InputError. It, and any failure, names the line."""
    for place, text, line in entries:
        with located(place):
            async with aclosing(session.play(text)) as events:
                async for event in events:
                    if isinstance(event, Failure):
                        event = Failure(say("general.at", place=place, problem=event.phrase))
                    elif isinstance(event, Checked):
                        event.line = line
                    yield event
