"""Starting and ending the process that runs a GGUF file, and saying why it would not start."""

import asyncio
import json
import os
import re
import secrets
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

import httpx

from nbot.language.errors import ReplyError
from nbot.language.phrases import Phrase, say
from nbot.language.text import clean, one_line

DEFAULT_CONTEXT = 8192
_POLL_SECONDS = 0.05
_ENDING_SECONDS = 2
_ILLEGAL_INSTRUCTION, _KILLED = 4, 9
_CAUSES = {
    "within the file bounds|failed to read|reached end of file|incomplete": "local.cut_off",
    "unknown (?:model architecture|pre-tokenizer)": "local.unknown_kind",
    "libgomp": "local.needs_libgomp",
    "failed to allocate|out of memory|unable to allocate|bad_alloc": "local.out_of_memory",
}


def runtime_name() -> str:
    """What would run a model here, or nothing. The user's own build knows their graphics card."""
    if shutil.which("llama-server"):
        return "llama-server"
    return "xllamacpp" if find_spec("xllamacpp") else ""


class Runtime:
    """A private llama.cpp server for one file: on loopback, with a random key."""

    def __init__(self, file: Path, context: int) -> None:
        if not runtime_name():
            raise ReplyError(say("local.no_runtime"))
        self.key = secrets.token_urlsafe(24)
        self._file = file
        self._log = tempfile.TemporaryFile()  # noqa: SIM115  An unread pipe would fill up.
        self._process = subprocess.Popen(
            [sys.executable, "-P", str(Path(__file__).with_name("runtime_process.py"))],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            text=True,
            env={"OMP_WAIT_POLICY": "passive", **os.environ},  # Or threads spin on a busy machine.
            start_new_session=True,  # The terminal's Ctrl+C is not for the child.
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        settings = {
            "model": str(file),
            "context": context,
            "key": self.key,
            "llama_server": shutil.which("llama-server"),
        }
        with suppress(OSError):  # If it has died already, `address` says why.
            print(json.dumps(settings), file=self._process.stdin, flush=True)

    @property
    def is_running(self) -> bool:
        return self._process.poll() is None

    async def address(self) -> str:
        """Waits until the model is loaded."""
        assert self._process.stdout
        address: str = (await asyncio.to_thread(self._process.stdout.readline)).strip()
        headers = {"Authorization": f"Bearer {self.key}"}
        async with httpx.AsyncClient(trust_env=False, headers=headers) as client:
            while self.is_running:
                with suppress(httpx.HTTPError):
                    if address and (await client.get(f"{address}/health")).is_success:
                        return address
                await asyncio.sleep(_POLL_SECONDS)
        raise ReplyError(self.why_it_ended())

    def why_it_ended(self) -> Phrase:
        self._log.seek(max(0, self._log.seek(0, os.SEEK_END) - 20_000))
        log, status = clean(self._log.read().decode(errors="replace")), self._process.returncode
        signal = -status if status < 0 else status - 128
        causes = [key for signs, key in _CAUSES.items() if re.search(signs, log, re.IGNORECASE)]
        if signal == _ILLEGAL_INSTRUCTION:
            causes.append("local.needs_avx2")
        elif signal == _KILLED:
            causes.append("local.out_of_memory")
        complaints = (
            re.findall(r".*(?:error|failed).*", log, re.IGNORECASE) or log.splitlines()[-1:]
        )
        detail = one_line("".join(complaints[:1]), 200)
        problem = say(causes[0] if causes else "local.failed", status=status, detail=detail)
        return say("general.at", place=self._file.name, problem=problem)

    async def aclose(self) -> None:
        assert self._process.stdin
        with suppress(OSError):
            self._process.stdin.close()
        try:
            await asyncio.to_thread(self._process.wait, _ENDING_SECONDS)
        except subprocess.TimeoutExpired:
            self._process.kill()
        self._log.close()
