"""What a file's first bytes say. Merely opening a foreign database with SQLite can change it."""

from pathlib import Path

from nbot.inputs.files import open_bytes
from nbot.inputs.in_use import beside
from nbot.language.phrases import say
from nbot.storage.faults import save_error
from nbot.storage.migrations import FORMAT_VERSION

APPLICATION_ID = int.from_bytes(b"nbot")
SQLITE_MAGIC = b"SQLite format 3\0"
_LENGTH = 100
_USES_A_LOG = 2


class Header:
    """The header of a save that this release can read. Anything else is refused."""

    def __init__(self, path: Path) -> None:
        with open_bytes(path) as file:
            header = file.read(_LENGTH)
        if not header or not SQLITE_MAGIC.startswith(header[:16]):
            raise save_error(path, say("save.foreign" if header else "save.empty"))
        if len(header) < _LENGTH:
            raise save_error(path, say("save.cut_off"))
        if int.from_bytes(header[68:72]) != APPLICATION_ID:
            raise save_error(path, say("save.foreign"))
        if (version := int.from_bytes(header[60:64])) > FORMAT_VERSION:
            raise save_error(path, say("save.newer", version=version, known=FORMAT_VERSION))
        self.was_closed = header[18] != _USES_A_LOG
        """False while it is being played, and after a kill."""
        self._path = path
        self._size = int.from_bytes(header[16:18]) * int.from_bytes(header[28:32])

    def check_size(self) -> None:
        # After a kill in the middle of a write, the log or the journal makes up for missing pages.
        unfinished = any(beside(self._path, kind).exists() for kind in ("wal", "journal"))
        if self._path.stat().st_size < self._size and not unfinished:
            raise save_error(self._path, say("save.cut_off"))
