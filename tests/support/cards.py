"""Card files, made the way other tools make them."""

import base64
import io
import json
import zipfile

from PIL import Image, PngImagePlugin

ANN = {
    "name": "Ann Ré",
    "description": "{{char}} keeps bees.",
    "first_mes": "Hello, {{user}}.",
    "alternate_greetings": ["Good day."],
    "creator_notes": "Never for a model.",
    "system_prompt": "{{original}} Speak softly.",
    "post_history_instructions": "End on a question.",
    "mes_example": "<START>\n{{char}}: The hives are restless tonight.",
    "extensions": {"talkativeness": "0.8"},
    "character_book": {
        "entries": [{"keys": ["hive"], "content": "Nine hives.", "use_regex": True}]
    },
}


def v2(**fields):
    return json.dumps({"spec": "chara_card_v2", "name": "Stale", "data": ANN | fields})


def png(**chunks):
    info, file = PngImagePlugin.PngInfo(), io.BytesIO()
    for key, text in chunks.items():
        info.add_text(key, base64.b64encode(text.encode()).decode())
    Image.new("RGB", (4, 4)).save(file, "PNG", pnginfo=info)
    return file.getvalue()


def charx(text, member="card.json"):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(member, text)
    return file.getvalue()
