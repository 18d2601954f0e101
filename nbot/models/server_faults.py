"""A model server's refusals, each with its own message and whether to try again."""

import re
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any

from nbot.language.errors import ReplyError
from nbot.language.phrases import Phrase, say
from nbot.language.text import clean, one_line

_OVERFLOW = re.compile(
    r"context.{0,20}(?:size|length|window|overflow)|exceed_context|n_ctx|max_seq_len", re.IGNORECASE
)
_CONTEXT_SIZE = re.compile(
    r"(?:context (?:length|size)(?: is| of only| of)?|n_ctx:?|max_seq_len) \(?([0-9]{2,9})"
)
_PROMPT_SIZE = re.compile(r"(?:n_keep:?|[Rr]equest length) \(?([0-9]{2,9})")
_MODERATED = re.compile(r"moderat|flagged", re.IGNORECASE)
_BY_STATUS = {
    401: "model.unauthorised",
    402: "model.no_credit",
    403: "model.unauthorised",
    404: "model.not_found",
    429: "model.rate_limited",
    503: "model.unavailable",
}
_PASSING = (408, 429, 500, 502, 503, 504)


class ServerFault(ReplyError):
    """A request failed. If the cause is `passing`, the same one may work after `wait` seconds."""

    def __init__(
        self,
        problem: Phrase,
        *,
        passing: bool = False,
        wait: float | None = None,
        detail: str = "",
        status: int = 0,
    ) -> None:
        super().__init__(problem)
        self.passing = passing
        self.wait = wait
        self.status = status
        self.detail = detail


class Overflow(ServerFault):
    """The prompt and its reply would not fit the model's context."""

    def __init__(self, detail: str, context: int | None, prompt_tokens: int | None) -> None:
        super().__init__(say("model.overflow", detail=detail))
        self.context = context
        self.prompt_tokens = prompt_tokens


def fault_from(status: int, body: Any, retry_after: str, key: str) -> ServerFault:
    """`body` is the parsed JSON if there was any. Servers quote the key back; we never do."""
    fields = _error_in(body)
    detail = str(fields.get("message") or fields.get("msg") or "")
    detail = one_line(clean(detail.replace(key, "***") if key else detail), 200)
    if status == 200:  # An error inside a stream.
        status = count(fields.get("code")) or 500
    if status != 429 and _OVERFLOW.search(f"{fields.get('type')} {fields.get('code')} {detail}"):
        context = count(fields.get("n_ctx")) or _stated(_CONTEXT_SIZE, detail)
        return Overflow(
            detail, context, count(fields.get("n_prompt_tokens")) or _stated(_PROMPT_SIZE, detail)
        )
    if status == 403 and _MODERATED.search(f"{detail} {fields.get('metadata')}"):
        return ServerFault(say("model.moderated", detail=detail))
    wait = _seconds(retry_after)
    problem = say(_BY_STATUS.get(status, "model.server_error"), status=status, detail=detail)
    if wait:
        problem = say("model.asks_to_wait", problem=problem, seconds=round(wait))
    return ServerFault(problem, passing=status in _PASSING, wait=wait, detail=detail, status=status)


def _error_in(body: Any) -> dict[str, Any]:
    """Servers put it under `error` or `detail`, as text, as a table, or as a list of tables."""
    error = (body.get("error") or body.get("detail") or body) if isinstance(body, dict) else body
    if isinstance(error, list) and error:
        return _error_in(error[0])
    return error if isinstance(error, dict) else {"message": error}


def _stated(pattern: re.Pattern[str], detail: str) -> int | None:
    return int(found[1]) if (found := pattern.search(detail)) else None


def count(value: Any) -> int | None:
    return value if type(value) is int and value > 0 else None


def _seconds(retry_after: str) -> float | None:
    if re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?", retry_after):
        return float(retry_after)
    try:
        return max(0, (parsedate_to_datetime(retry_after) - datetime.now(UTC)).total_seconds())
    except (TypeError, ValueError):
        return None
