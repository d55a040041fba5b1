"""Passing notes on to the user, without burying them when a thousand files have the same one."""

import logging
import re
from collections import Counter
from collections.abc import Callable, Iterable
from contextvars import ContextVar
from dataclasses import replace
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from movekin.notes import Note, counted

ALIKE = 3
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result", bound=Any)
_warnings: ContextVar[list[str]] = ContextVar("warnings")


class _Log(logging.LoggerAdapter):
    def log(self, level: int, msg: object, *args: object, **options: Any) -> None:
        if level == logging.WARNING:
            _warnings.get([]).append(str(msg) % args if args else str(msg))
        super().log(level, msg, *args, **options)


log = _Log(logging.getLogger("movekin"))


def keeping_warnings(workflow: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """The workflow's result gets what it warned of as its `warnings`, for a report, however quiet the log."""

    @wraps(workflow)
    def call(*arguments: Arguments.args, **options: Arguments.kwargs) -> Result:
        token = _warnings.set([])
        try:
            return replace(workflow(*arguments, **options), warnings=tuple(_warnings.get()))
        finally:
            _warnings.reset(token)

    return call


def log_notes(notes: Iterable[Note]) -> None:
    """Log the first few notes of each sort, and count the rest. A note reads "what: text"."""
    counts: Counter[tuple[int, str]] = Counter()
    for note in dict.fromkeys(notes):
        sort = note.level, re.sub(r"[\d.,%]+|s\b", "", note.text.partition(": ")[2] or note.text)[:24]
        counts[sort] += not log.isEnabledFor(logging.DEBUG)
        log.log(logging.DEBUG if counts[sort] > ALIKE else note.level, "%s", note.text)
    if hidden := counts - Counter(dict.fromkeys(counts, ALIKE)):
        log.log(
            max(hidden)[0], "And %s like these, which --verbose shows.", counted(hidden.total(), "more note")
        )
