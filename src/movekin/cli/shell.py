"""What all commands share: notes and errors on standard error, tables on standard output."""

import atexit
import gc
import logging
import os
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any

from typer.core import TyperCommand

from movekin.errors import InputError

log = logging.getLogger("movekin")
DASK_LOGS = ("distributed.client", "distributed.batched")  # they log a traceback when the scheduler stops
PREFIXES = {logging.WARNING: "Warning: ", logging.ERROR: "Error: "}


class Command(TyperCommand):
    """Refuses an option that is given twice, where the second would silently win."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        *_, given = self.make_parser(ctx).parse_args(list(args))
        for option, count in Counter(given).items():
            if count > 1 and not option.multiple and not option.is_eager:
                names = " or ".join([*option.opts, *option.secondary_opts])
                raise InputError(f"{names} is given {count} times. Give it once.")
        return super().parse_args(ctx, args)


def run(command: Callable[[], object]) -> None:
    atexit.register(gc.freeze)  # the last collection would take a tenth of a second, and free nothing of use
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter())
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    for name in DASK_LOGS:
        logging.getLogger(name).addFilter(_has_no_traceback)
    try:
        try:
            command()
        finally:
            print(end="", flush=True)
    except InputError as error:
        log.error("%s", error)
        sys.exit(2)
    except MemoryError:
        log.error("There is not enough memory. Give fewer --jobs, or fewer recordings at a time.")
        sys.exit(2)
    except OSError as error:
        if not isinstance(error, BrokenPipeError):  # then the reader has had enough, as `head` has
            log.error("%s: %s.", error.filename or "Input or output failed", error.strerror or error)
        with suppress(OSError):
            sys.stdout.close()  # or Python tries again as it exits
        sys.exit(2)
    except SystemExit as leaving:
        if leaving.code == 130:  # Ctrl-C: do not wait for the jobs that are still running
            os._exit(130)
        raise
    finally:
        log.removeHandler(handler)


def say(text: str = "") -> None:
    try:
        print(_printable(text))
    except UnicodeEncodeError:
        log.warning(
            "This console lacks some letters, which are shown as ?. Set PYTHONIOENCODING=utf-8 to get them."
        )
        sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
        print(_printable(text))


def say_table(header: Sequence[str], rows: Iterable[Sequence[object]], left: int = 1) -> None:
    """Aligned columns, never cut or wrapped; the first `left` are text, and the others numbers."""
    lines = [[_printable(str(cell)) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        cells = (
            cell.ljust(w) if at < left else cell.rjust(w)
            for at, (cell, w) in enumerate(zip(line, widths, strict=True))
        )
        say("  ".join(cells).rstrip())


def _has_no_traceback(record: logging.LogRecord) -> bool:
    return not record.exc_info


def _printable(text: str) -> str:
    """A label or file name must not steer the terminal."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff]", "?", text)


class _Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return PREFIXES.get(record.levelno, "") + _printable(record.getMessage())
