"""Fetching a model from a Hugging Face hub. An interrupted download goes on where it stopped.

huggingface_hub is not used, because it discards a partial file.
"""

import asyncio
import hashlib
import os
import re
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

import httpx

from nbot.inputs.files import touching
from nbot.language.errors import ReplyError, refuse
from nbot.language.phrases import say
from nbot.language.text import clean, slug
from nbot.models.shelf import GB, PARTIAL, Offer

DEFAULT_HUB = "https://huggingface.co"
TRIES_WITHOUT_PROGRESS = 3
_TIMEOUT_SECONDS = 30
_SPLIT = re.compile(r"-[0-9]{5}-of-[0-9]{5}\.gguf$")
_QUANT = re.compile(r"(?:^|[-._/])((?:UD-)?(?:I?Q[0-9]\w*|B?F16|F32))(?=[-.])", re.IGNORECASE)


class _RemoteFile(NamedTuple):
    path: str
    size: int
    sha256: str


async def download(offer: Offer, progress: Callable[[int, int], None]) -> Path:
    """`progress` hears the bytes that are here, and the size of the file."""
    if offer.path.exists():
        return offer.path
    hub = os.environ.get("HF_ENDPOINT", "").rstrip("/") or DEFAULT_HUB
    token = os.environ.get("HF_TOKEN", "").strip()
    headers = {"Accept-Encoding": "identity"} | (
        {"Authorization": f"Bearer {token}"} if token else {}
    )
    try:
        async with httpx.AsyncClient(
            base_url=hub, headers=headers, follow_redirects=True, timeout=_TIMEOUT_SECONDS
        ) as client:
            remote = await _find(client, offer)
            with touching(offer.path):
                await _fetch_whole(client, offer, remote, progress)
    except httpx.HTTPStatusError as error:
        status = error.response.status_code
        key = "local.no_repository" if status in (401, 403, 404) else "local.hub_error"
        raise ReplyError(say(key, name=offer.repository, status=status)) from None
    except (httpx.HTTPError, httpx.InvalidURL):
        raise ReplyError(say("local.hub_unreachable", hub=hub)) from None
    return offer.path


async def _find(client: httpx.AsyncClient, offer: Offer) -> _RemoteFile:
    response = await client.get(f"/api/models/{offer.repository}/tree/main?recursive=true")
    try:
        files = list(map(_remote_file, response.raise_for_status().json()))
    except (ValueError, LookupError, TypeError, AttributeError):
        raise ReplyError(say("local.hub_error", status=response.status_code)) from None
    by_quant: dict[str, _RemoteFile] = {}
    for file in sorted(files, key=lambda file: len(file.path)):
        is_model = file.path.lower().endswith(".gguf") and "mmproj" not in file.path.lower()
        if is_model and (quants := _QUANT.findall(file.path)):
            by_quant.setdefault(quants[-1].upper(), file)
    if offer.quant not in by_quant:
        choices = sorted(map(clean, by_quant)) or say("general.nothing")
        raise refuse("local.no_quant", name=offer.repository, quant=offer.quant, choices=choices)
    if _SPLIT.search(by_quant[offer.quant].path):
        raise refuse("local.split")
    return by_quant[offer.quant]


def _remote_file(listed: dict[str, Any]) -> _RemoteFile:
    large = listed.get("lfs") or {}
    size = int(large.get("size") or listed.get("size") or 0)
    return _RemoteFile(str(listed["path"]), size, str(large.get("oid") or ""))


async def _fetch_whole(
    client: httpx.AsyncClient,
    offer: Offer,
    remote: _RemoteFile,
    progress: Callable[[int, int], None],
) -> None:
    # The name holds the file's version, so that the parts of two are never joined.
    version = slug(remote.sha256)[:12] or remote.size
    partial = offer.path.with_name(f"{offer.path.name}.{version}{PARTIAL}")
    partial.parent.mkdir(parents=True, exist_ok=True)
    partial.touch()
    if (missing := remote.size - partial.stat().st_size) > shutil.disk_usage(partial.parent).free:
        raise refuse("local.no_room", gigabytes=missing / GB)
    url, tries_left = (
        f"/{offer.repository}/resolve/main/{quote(remote.path)}",
        TRIES_WITHOUT_PROGRESS,
    )
    while (had := partial.stat().st_size) < remote.size:
        try:
            await _fetch_rest(client, url, partial, remote.size, progress)
        except httpx.TransportError:
            await asyncio.sleep(0.2)
        tries_left = TRIES_WITHOUT_PROGRESS if partial.stat().st_size > had else tries_left - 1
        if not tries_left:
            raise ReplyError(say("local.interrupted"))
    is_intact = not remote.sha256 or await asyncio.to_thread(_sha256, partial) == remote.sha256
    if not is_intact or had != remote.size or not had:
        partial.unlink()
        raise ReplyError(say("local.corrupt"))
    partial.replace(offer.path)


async def _fetch_rest(
    client: httpx.AsyncClient,
    url: str,
    partial: Path,
    size: int,
    progress: Callable[[int, int], None],
) -> None:
    start = partial.stat().st_size
    headers = {"Range": f"bytes={start}-"} if start else {}
    async with client.stream("GET", url, headers=headers) as response:
        resumes = response.raise_for_status().status_code == httpx.codes.PARTIAL_CONTENT
        with partial.open("ab" if resumes else "wb") as file:
            async for piece in response.aiter_bytes():
                file.write(piece)
                progress(min(file.tell(), size), size)
                if file.tell() > size:
                    return


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
