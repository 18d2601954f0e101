"""argparse's own words, in the interface's language."""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager

from nbot.language.phrases import Language, catalogue


@contextmanager
def argparse_in(language: Language) -> Iterator[None]:
    """gettext would need compiled files and the system's locale, so this stands in for it."""
    known = {texts["en"]: texts[language] for texts in catalogue("argparse").values()}
    module = vars(argparse)
    gettext, module["_"] = module["_"], lambda message: known.get(message, message)
    try:
        yield
    finally:
        module["_"] = gettext
