"""The GGUF files on this machine, and the models that nbot offers to fetch. It contacts nobody."""

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from nbot.inputs import folders
from nbot.inputs.files import open_bytes, touching
from nbot.language.errors import refuse, unknown
from nbot.language.text import fold

GB = 10**9
MEMORY_BESIDE_THE_FILE = 3 * GB
"""For the default context, the runtime, and the rest of the system."""
PARTIAL = ".part"
_MAGIC = b"GGUF"
_NOT_A_MODEL = re.compile(r"^mmproj|^ggml-vocab|-(?!00001)[0-9]{5}-of-[0-9]{5}$", re.IGNORECASE)
# Where people and other programs keep them.
_ELSEWHERE = {
    ".": "*.gguf",
    "./models": "*.gguf",
    "~/Downloads": "*.gguf",
    "~/models": "*.gguf",
    "~/.cache/llama.cpp": "*.gguf",
    "~/Library/Caches/llama.cpp": "*.gguf",
    "~/.cache/huggingface/hub": "models--*/snapshots/*/*.gguf",
    "~/.lmstudio/models": "*/*/*.gguf",
    "~/.cache/lm-studio/models": "*/*/*.gguf",
}


class Offer(NamedTuple):
    """A model to download. The phrase `local.about_PURPOSE` says what it is for."""

    name: str
    repository: str
    size: int = 0
    purpose: str = ""
    quant: str = "Q4_K_M"

    @property
    def path(self) -> Path:
        return folders.models_folder() / f"{self.name}.gguf"


OFFERS = (
    Offer("qwen3-4b", "unsloth/Qwen3-4B-Instruct-2507-GGUF", 2_500_000_000, "default"),
    Offer("qwen3-1.7b", "unsloth/Qwen3-1.7B-GGUF", 1_100_000_000, "small"),
    Offer("qwen3-8b", "Qwen/Qwen3-8B-GGUF", 5_000_000_000, "large"),
    Offer("smollm3-3b", "ggml-org/SmolLM3-3B-GGUF", 1_900_000_000, "tested"),
)


class ModelFile(NamedTuple):
    name: str
    """What `--local` takes: a downloaded model's name, or else the path."""
    path: Path
    size: int


def offer_named(typed: str) -> Offer:
    """One from the list, or any repository as `hf:OWNER/REPO:QUANT`."""
    if not fold(typed).startswith("hf:"):
        offers = {offer.name: offer for offer in OFFERS}
        if fold(typed) not in offers:
            raise unknown("noun.model", typed, offers)
        return offers[fold(typed)]
    if not (
        match := re.fullmatch(r"(\w[\w.-]*/(\w[\w.-]*))(?::(\w[\w.-]*))?", typed[3:], re.ASCII)
    ):
        raise refuse("local.bad_repository", typed=typed[:80])
    quant = (match[3] or "Q4_K_M").upper()
    return Offer(f"{match[2].lower().removesuffix('-gguf')}-{quant.lower()}", match[1], quant=quant)


def downloaded() -> list[ModelFile]:
    return [
        each._replace(name=each.path.stem) for each in _files_in(folders.models_folder(), "*.gguf")
    ]


def on_this_machine() -> list[ModelFile]:
    """Those that nbot downloaded, then those in the usual places."""
    found = downloaded()
    for folder, pattern in _ELSEWHERE.items():
        found += _files_in(Path(os.path.expanduser(folder)).absolute(), pattern)  # noqa: PTH111
    by_file: dict[Path, ModelFile] = {}
    for each in found:
        by_file.setdefault(each.path.resolve(), each)
    return list(by_file.values())


def file_for(typed: str) -> Path:
    """The file that `--local` or a profile names, once it has been seen to be a GGUF file."""
    ours = {fold(each.name): each.path for each in downloaded()}
    name = offer_named(typed).name if fold(typed).startswith("hf:") else fold(typed)
    path = ours.get(name) or Path(os.path.expanduser(typed)).absolute()  # noqa: PTH111
    with touching(typed[:200]):
        if not path.exists() and (name != fold(typed) or any(name == o.name for o in OFFERS)):
            raise refuse("local.not_downloaded", name=typed)
        if not typed or not (path.exists() or typed.lower().endswith(".gguf")):
            raise refuse("local.no_such_model")
        if path.exists() and not path.is_file():
            raise refuse("local.not_gguf")
        with open_bytes(path) as file:
            if file.read(len(_MAGIC)) != _MAGIC:
                raise refuse("local.not_gguf")
    return path


def remove(typed: str) -> None:
    """Only what nbot downloaded, or began to."""
    folder = folders.models_folder()
    name = offer_named(typed).name if fold(typed).startswith("hf:") else fold(typed)
    ours = [p for p in folder.glob("*.gguf*") if fold(p.name.rpartition(".gguf")[0]) == name]
    if not ours:
        raise unknown("noun.downloaded_model", typed, [each.name for each in downloaded()])
    for path in ours:
        with touching(path):
            path.unlink()


def memory() -> int | None:
    """This machine's memory in bytes, where the system tells."""
    with suppress(AttributeError, ValueError, OSError):
        return os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    return None


def fits(size: int) -> bool | None:
    return None if (total := memory()) is None else 1.5 * size + MEMORY_BESIDE_THE_FILE <= total


def _files_in(folder: Path, pattern: str) -> list[ModelFile]:
    found = []
    with suppress(OSError):
        for path in sorted(folder.glob(pattern)):
            if path.is_file() and not _NOT_A_MODEL.search(path.stem):
                found.append(ModelFile(str(path), path, path.stat().st_size))
    return found
