"""Ctrl+C and SIGTERM, for the commands that have no screen.

Python raises KeyboardInterrupt wherever it happens to be: a finalizer swallows it, and the event
loop can lose a task to it. So a signal is noted, and takes effect at the next safe place.
"""

import asyncio
import signal
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

Result = TypeVar("Result")


@dataclass
class _Watch:
    blocking: bool = False
    heard: asyncio.Handle | None = None
    """Once a signal has come, the call that will cancel the work."""


_watch = _Watch()


def raise_on_signals() -> None:
    _on_signals(signal.default_int_handler)


def run_until_interrupted(work: Coroutine[Any, Any, Result]) -> Result:
    """`asyncio.run`. A signal ends it, after the work has cleaned up, in KeyboardInterrupt."""
    with asyncio.Runner() as runner:
        loop = runner.get_loop()
        task = loop.create_task(work)

        def hear(*_: object) -> None:
            if _watch.heard:  # A second signal is for a plug-in that never gives way.
                raise KeyboardInterrupt
            _watch.heard = loop.call_soon_threadsafe(task.cancel)
            if _watch.blocking:
                _raise_if_heard()

        try:
            _on_signals(hear)
            return loop.run_until_complete(task)
        finally:
            raise_on_signals()
            heard, _watch.heard = _watch.heard, None
            if heard:  # Whatever else it broke, such as a pool of workers, is not the cause.
                # The loop closes a cut-off turn's generators in any order, and would complain.
                loop.set_exception_handler(lambda *_: None)
                raise KeyboardInterrupt


@contextmanager
def blocking() -> Iterator[None]:
    """Around code that takes long without awaiting, which no cancellation would reach."""
    _watch.blocking = True
    try:
        _raise_if_heard()
        yield
        _raise_if_heard()
    finally:
        _watch.blocking = False


def _on_signals(handler: Callable[..., object]) -> None:
    for name in (signal.SIGINT, signal.SIGTERM):
        signal.signal(name, handler)


def _raise_if_heard() -> None:
    if _watch.heard:
        _watch.heard.cancel()  # It would cut the cleaning up short.
        raise KeyboardInterrupt
