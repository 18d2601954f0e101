"""The wrappers that cards come in: PNG, CHARX and YAML. Each library loads only when needed."""

import base64
import io
import struct
import zlib
from typing import Any

from nbot.inputs import limits
from nbot.inputs.files import check_size, decode, parse_json, shallow
from nbot.language.errors import InputError, refuse

PNG_MAGIC = b"\x89PNG\r\n\x1a\n"
ZIP_MAGIC = b"PK\x03\x04"
YAML_BYTES = limits.MB


def from_png(data: bytes) -> Any:
    from PIL import PngImagePlugin

    PngImagePlugin.MAX_TEXT_CHUNK = limits.DOCUMENT_BYTES
    file = io.BytesIO(data)
    file.seek(len(PNG_MAGIC))
    # Chunk by chunk: Image.text would first unpack the pixels, which we never need.
    chunks = PngImagePlugin.PngStream(file)
    try:
        while (chunk := chunks.read())[0] != b"IEND":
            kind, start, length = chunk
            if kind in (b"tEXt", b"zTXt", b"iTXt"):
                chunks.call(kind, start, length)
            file.seek(start + length + 4)
    except (OSError, SyntaxError, struct.error):
        raise refuse("file.png_cut_off") from None
    except ValueError:
        raise refuse("file.too_large", limit=limits.DOCUMENT_BYTES // limits.MB) from None
    found = {key.lower(): value for key, value in chunks.im_text.items()}
    if not (encoded := found.get("ccv3") or found.get("chara")):
        raise refuse("file.png_without_card")
    try:
        return parse_json(decode(base64.b64decode(f"{encoded}==")))
    except InputError as error:
        raise refuse("general.at", place="chara", problem=error.phrase) from None
    except ValueError:
        raise refuse("file.bad_card") from None


def from_charx(data: bytes) -> Any:
    import zipfile

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = {each.filename.lower(): each for each in archive.infolist()}
            if not (member := members.get("card.json")):
                raise refuse("file.zip_without_card")
            check_size(member.file_size, limits.DOCUMENT_BYTES)
            with archive.open(member) as card:
                return parse_json(decode(card.read(limits.DOCUMENT_BYTES)))
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError):
        raise refuse("file.zip_cut_off") from None


def from_yaml(text: str) -> Any:
    import yaml

    check_size(len(text), YAML_BYTES)
    try:
        depth = 0
        for event in yaml.parse(text, yaml.BaseLoader):
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            # An alias can unfold to any size.
            if depth > limits.NESTING or isinstance(event, yaml.AliasEvent):
                raise refuse("file.too_deep", limit=limits.NESTING)
        # BaseLoader builds only strings, so a character called No keeps the name.
        return shallow(yaml.load(text, yaml.BaseLoader))
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise refuse("file.bad_yaml", line=line) from None
    except yaml.YAMLError:
        raise refuse("file.unknown_kind") from None
