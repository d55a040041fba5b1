"""Letting the C allocator reuse the memory of one block of samples for the next."""

import numpy as np

REUSED = 2**25 - 2**16  # bytes: just under the most to which glibc will raise its threshold


def reuse_freed_memory() -> None:
    """glibc gives large arrays back to the system when they are freed, and each page of the next then faults.

    That is a sixth of the time of `predict`. Once it has freed one array of some size, it keeps the memory of
    smaller ones (mallopt(3), M_MMAP_THRESHOLD). This one is never touched, so it costs nothing elsewhere.
    """
    np.empty(REUSED, np.uint8)
