"""Timing a function or a process."""

import subprocess
import sys
import time
import timeit
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress

import psutil

MOVEKIN = [sys.executable, "-m", "movekin"]


def best_of(function, repeats):
    return min(timeit.repeat(function, number=1, repeat=repeats))


def process(command, **options):
    """The seconds that a command takes, and the peak in MB of its processes together."""
    began, peak = time.perf_counter(), 0
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    running = subprocess.Popen(list(map(str, command)), **quiet | options)
    watched = psutil.Process(running.pid)
    with ThreadPoolExecutor(1) as thread:
        ended = thread.submit(lambda: (running.wait(), time.perf_counter()))
        while not wait([ended], 0.05).done:
            with suppress(psutil.Error):
                peak = max(peak, sum(each.memory_info().rss for each in [watched, *watched.children(True)]))
    if running.returncode:
        raise subprocess.CalledProcessError(running.returncode, command)
    return ended.result()[1] - began, peak / 1e6


def in_turns(commands, repeats):
    """The best seconds and highest peak of each. They take turns, so that a busy spell slows them alike."""
    runs = [[process(command) for command in commands] for _ in range(repeats)]
    return [(min(own)[0], max(peak for _, peak in own)) for own in zip(*runs, strict=True)]
