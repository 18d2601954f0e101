"""A program on a real pseudo-terminal. POSIX only; the measurements need Linux."""

import fcntl
import os
import pty
import re
import select
import struct
import subprocess
import termios
import time
from pathlib import Path

import pyte

KEYS = {
    "enter": "\r",
    "escape": "\x1b[27u",
    "tab": "\t",
    "down": "\x1b[B",
    "left": "\x1b[D",
    "pageup": "\x1b[5~",
    "ctrl+home": "\x1b[1;5H",
    "ctrl+end": "\x1b[1;5F",
    "ctrl+c": "\x03",
    "ctrl+j": "\n",
    "ctrl+q": "\x11",
}
LEAVES_ALTERNATE_SCREEN = b"\x1b[?1049l"
_UNKNOWN_TO_PYTE = re.compile(rb"\x1b\[(?:[<>=][0-9;]*u|\?[0-9]+\$p)")


class Terminal:
    def __init__(self, command, *, size=(120, 40), env=None, cwd=None):
        self.fd, child = pty.openpty()
        self.output = bytearray()
        self.screen = pyte.Screen(*size)
        self._parser, self._parsed = pyte.ByteStream(self.screen), 0
        self.resize(*size)
        environment = {k: v for k, v in os.environ.items() if k not in ("COLUMNS", "LINES")}
        self.started = time.perf_counter()
        self.process = subprocess.Popen(
            list(map(str, command)),
            stdin=child,
            stdout=child,
            stderr=child,
            cwd=cwd,
            env=environment | {"TERM": "xterm-256color", "COLORTERM": "truecolor"} | (env or {}),
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
        os.close(child)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        self.hang_up()

    def hang_up(self):
        if self.fd is not None:
            os.close(self.fd)
            self.fd = None

    def resize(self, columns, rows):
        self.screen.resize(rows, columns)
        fcntl.ioctl(self.fd, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))

    def send(self, *pieces):
        """Each piece is a key's name, or text."""
        data = "".join(KEYS.get(piece, piece) for piece in pieces).encode()
        while data:
            data = data[os.write(self.fd, data[:1024]) :]

    def paste(self, text):
        self.send(f"\x1b[200~{text}\x1b[201~")

    def read(self, timeout):
        """False once the program has closed the terminal."""
        if select.select([self.fd], [], [], timeout)[0]:
            try:
                self.output += os.read(self.fd, 1 << 16)
            except OSError:
                return False
        return True

    def idle(self, seconds):
        end = time.perf_counter() + seconds
        while (left := end - time.perf_counter()) > 0 and self.read(left):
            pass

    def text(self):
        self._parser.feed(_UNKNOWN_TO_PYTE.sub(b"", bytes(self.output[self._parsed :])))
        self._parsed = len(self.output)
        rows = (self.screen.buffer[y] for y in range(self.screen.lines))
        return "\n".join("".join(row[x].data for x in range(self.screen.columns)) for row in rows)

    def until(self, condition, timeout=60):
        end = time.perf_counter() + timeout
        while not condition():
            if time.perf_counter() > end or not self.read(0.02):
                assert condition(), f"gave up waiting; the screen is:\n{self.text()}"

    def wait_for(self, text):
        self.until(lambda: text in self.text())

    def seconds_until(self, word, *keys, timeout=30):
        """From these keys, or else from the start, until `word` is written. Nothing is parsed."""
        start, began = (len(self.output), time.perf_counter()) if keys else (0, self.started)
        self.send(*keys)
        self.until(lambda: self.output.find(word.encode(), start) >= 0, timeout)
        return time.perf_counter() - began

    def exit_status(self, timeout=20):
        end = time.perf_counter() + timeout
        while self.fd is not None and time.perf_counter() < end and self.read(0.05):
            pass
        return self.process.wait(max(0.1, end - time.perf_counter()))

    def cpu_seconds(self):
        tasks = Path(f"/proc/{self.process.pid}/task").glob("*/schedstat")
        return sum(int(task.read_text().split()[0]) for task in tasks) / 1e9

    def peak_megabytes(self):
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) / 1024
