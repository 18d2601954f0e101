"""A model's size in words."""

from nbot.language.phrases import Phrase, say
from nbot.models import shelf


def size_of(size: int) -> Phrase:
    return say("local.size", gigabytes=size / shelf.GB)


def size_and_fit(size: int) -> Phrase:
    if (fits := shelf.fits(size)) is None:
        return size_of(size)
    return say(
        "local.size_and_fit",
        size=size_of(size),
        fit=say("local.fits" if fits else "local.too_large"),
    )
