"""The `nbot` command."""

import gc
from collections.abc import Sequence

from nbot.inputs import limits

INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    gc.set_threshold(limits.OBJECTS_BETWEEN_COLLECTIONS)
    try:
        from nbot_tui.cli.dispatch import dispatch  # Ctrl+C may come while this loads.

        return dispatch(argv)
    except KeyboardInterrupt:
        return INTERRUPTED
