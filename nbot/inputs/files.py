"""Reading and writing the files that people bring, within the limits."""

import json
import os
import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, TextIO

from nbot.inputs import in_use, limits
from nbot.language.errors import InputError, located, refuse, system_cause
from nbot.language.phrases import say
from nbot.language.text import clean, fold, one_line


@contextmanager
def touching(path: object) -> Iterator[None]:
    """Name the file in any InputError or system error raised inside."""
    with located(path):
        try:
            yield
        except OSError as error:
            raise InputError(system_cause(error)) from None


def read_bytes(path: Path, limit: int) -> bytes:
    if path.exists() and not path.is_file() and not path.is_dir():
        raise refuse("file.not_regular")
    check_size(path.stat().st_size, limit)
    with open_bytes(path) as file:
        return file.read()


def open_bytes(path: Path) -> BinaryIO:
    """The one way to read a file that somebody named, since it could be part of an open save."""
    if in_use.is_held(path):
        raise refuse("file.in_use")
    return path.open("rb")


def find_file(folder: Path, relative: str) -> Path:
    """A path written on another system, where letter case, Unicode form and slashes may differ."""
    path = folder
    for part in Path(clean(relative).replace("\\", "/")).parts:
        if not (path / part).exists() and path.is_dir():
            part = next(
                (n.name for n in sorted(path.iterdir()) if fold(n.name) == fold(part)), part
            )
        path /= part
    return path


def path_from(typed: str, folder: Path) -> Path:
    """A path as typed or as a terminal pastes a dropped file: quoted, escaped, or a file: URL."""
    typed = typed.strip().strip("'\"")
    if typed.startswith("file://"):
        from urllib.request import url2pathname

        typed = url2pathname(typed.removeprefix("file://"))
    spellings = [os.path.expanduser(each) for each in (typed, re.sub(r"\\(\W)", r"\1", typed))]  # noqa: PTH111
    with touching(typed[:200]):
        paths = [find_file(base, each) for each in spellings for base in (folder, Path())]
        return next((path for path in paths if path.exists()), paths[0])


def check_size(size: int, limit: int) -> None:
    if size > limit:
        raise refuse("file.too_large", limit=limit // limits.MB)


def decode(data: bytes) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise refuse("file.not_utf8", line=data.count(b"\n", 0, error.start) + 1) from None


def parse_json(text: str, first_line: int = 1) -> Any:
    try:
        return shallow(json.loads(text, strict=False))
    except json.JSONDecodeError as error:
        cut_off = error.pos >= len(text.rstrip()) or error.msg.startswith("Unterminated")
        key = "file.json_cut_off" if cut_off else "file.bad_json"
        if text.startswith(("//", "/*"), error.pos):
            key = "file.json_comment"
        raise refuse(key, line=first_line + error.lineno - 1, column=error.colno) from None
    except RecursionError:
        raise refuse("file.too_deep", limit=limits.NESTING) from None
    except InputError:
        raise
    except ValueError:
        raise refuse("file.huge_number") from None


def parse_toml(text: str, *, quote: bool = True) -> dict[str, Any]:
    try:
        document: dict[str, Any] = shallow(tomllib.loads(text))
    except RecursionError:
        raise refuse("file.too_deep", limit=limits.NESTING) from None
    except InputError:
        raise
    except ValueError as error:
        place = re.search(r"at line (\d+)", str(error))
        lines = text.split("\n")[int(place[1]) - 1 :] if place else []
        # config.toml is not quoted back: someone may have put a key in it.
        line = say("file.line_reads", text=one_line(clean(lines[0]), 60)) if lines and quote else ""
        raise refuse("file.bad_toml", detail=str(error), line=line) from None
    return document


def read_text(path: Path) -> str:
    return decode(read_bytes(path, limits.DOCUMENT_BYTES))


def shallow(document: Any) -> Any:
    """The document itself, if it is not nested past the limit."""
    level = [document]
    for _ in range(limits.NESTING + 1):
        level = [
            child
            for parent in level
            if isinstance(parent, dict | list)
            for child in (parent.values() if isinstance(parent, dict) else parent)
        ]
        if not level:
            return document
    raise refuse("file.too_deep", limit=limits.NESTING)


@contextmanager
def replacing(path: Path) -> Iterator[TextIO]:
    """Write a text file whole or not at all."""
    with touching(path):
        if in_use.is_held(path):
            raise refuse("file.in_use")
        if path.exists() and not path.is_file():  # A pipe or a device cannot be replaced.
            with path.open("w", encoding="utf-8", newline="") as stream:
                yield stream
            return
        path = path.resolve()
        partial = path.with_name(f".{path.name}.{os.getpid()}.part")
        try:
            with partial.open("w", encoding="utf-8", newline="") as stream:
                if path.exists():
                    partial.chmod(path.stat().st_mode)
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
