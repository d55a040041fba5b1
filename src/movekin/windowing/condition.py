"""What the signal of one window says about whether it can be judged."""

from enum import IntEnum


class Condition(IntEnum):
    SOUND = 0
    AT_REST = 1  # as still as a device on a table; sound unless it lasts
    EMPTY = 2  # nobody on the seat or bed
    FAULTY = 3  # a dead channel, or too few samples
