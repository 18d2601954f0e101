"""The language that a story is told in. It can be any; nbot's own phrases come in two."""

import re

from nbot.language.errors import refuse
from nbot.language.phrases import Language
from nbot.language.text import detect_language, fold

UNDETERMINED = "und"
_NAMES = {
    "ar": "Arabic", "bg": "Bulgarian", "cs": "Czech", "da": "Danish", "de": "German",
    "el": "Greek", "en": "English", "es": "Spanish", "fa": "Persian", "fi": "Finnish",
    "fr": "French", "he": "Hebrew", "hi": "Hindi", "hu": "Hungarian", "id": "Indonesian",
    "it": "Italian", "ja": "Japanese", "ko": "Korean", "nl": "Dutch", "no": "Norwegian",
    "pl": "Polish", "pt": "Portuguese", "ro": "Romanian", "ru": "Russian", "sv": "Swedish",
    "th": "Thai", "tr": "Turkish", "uk": "Ukrainian", "vi": "Vietnamese", "zh": "Chinese",
}  # fmt: skip
_TAGS_BY_NAME = {name.lower(): tag for tag, name in _NAMES.items()}
_TAG = re.compile(r"[a-z]{2,3}(?:-[a-z0-9]{2,8}){0,3}")
# A script, and its language. Several languages share the last three.
_SCRIPTS = {
    "[\u3040-\u30ff]": "ja",
    "[\uac00-\ud7a3]": "ko",
    "[\u0e00-\u0e7f]": "th",
    "[\u0370-\u03ff]": "el",
    "[\u0590-\u05ff]": "he",
    "[\u0400-\u04ff]": "ru",
    "[\u0600-\u06ff]": UNDETERMINED,
    "[\u0900-\u0dff]": UNDETERMINED,
}
_SHARE_OF_A_SCRIPT = 0.2


def checked_tag(typed: str) -> str:
    """A tag such as `ru` or `pt-br`, from that or from the language's English name."""
    tag = fold(typed).strip().replace("_", "-")
    if not _TAG.fullmatch(tag := _TAGS_BY_NAME.get(tag, tag)):
        raise refuse("value.language", typed=typed[:40])
    return tag


def guess_tag(text: str) -> str:
    """By script alone, so any language in Latin letters passes for English."""
    letters = sum(map(str.isalpha, text))
    for script, tag in _SCRIPTS.items():
        if len(re.findall(script, text)) > _SHARE_OF_A_SCRIPT * letters:
            only_looks_russian = tag == "ru" and re.search("[іїєґўђјљњћџәғқңөұү]", text)
            return UNDETERMINED if only_looks_russian or (tag == "ru" and "ы" not in text) else tag
    return detect_language(text)


def phrase_language(tag: str) -> Language:
    return "zh" if tag.partition("-")[0] == "zh" else "en"


def name_for_prompt(tag: str) -> str:
    """What to tell a model to write in. Empty where the tag may be only a guess."""
    if tag in ("en", "zh", UNDETERMINED):
        return ""
    name = _NAMES.get(tag.partition("-")[0], tag)
    return f"{name} ({tag})" if "-" in tag and name != tag else name
