"""The `nbot` command."""

from collections.abc import Sequence

INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    try:
        from nbot_tui.cli.dispatch import dispatch  # Ctrl+C may come while this loads.

        return dispatch(argv)
    except KeyboardInterrupt:
        return INTERRUPTED
