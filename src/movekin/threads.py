"""Holding the process's numerical libraries to one thread. Their products are too small to share out."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from threading import Lock

from threadpoolctl import ThreadpoolController


@lru_cache(1)
def _libraries(modules: int) -> ThreadpoolController:
    """Finding them takes longer than a stream's answer, so it is done anew only after an import."""
    return ThreadpoolController()


class SharedLimit:
    """The limit is the whole process's. So calls that overlap share it, and the last to end lifts it."""

    def __init__(self) -> None:
        self.lock, self.holders, self.undo = Lock(), 0, ExitStack()

    @contextmanager
    def held(self) -> Iterator[None]:
        with self.lock:
            if not self.holders:
                self.undo.enter_context(_libraries(len(sys.modules)).limit(limits=1, user_api="blas"))
                if torch := sys.modules.get("torch"):  # each job sets its own share
                    self.undo.callback(torch.set_num_threads, torch.get_num_threads())
            self.holders += 1
        try:
            yield
        finally:
            with self.lock:
                self.holders -= 1
                if not self.holders:
                    self.undo.close()


one_blas_thread = SharedLimit().held
