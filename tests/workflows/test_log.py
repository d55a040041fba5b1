import logging

import pytest

from movekin.notes import warning
from movekin.workflows.log import log_notes

NOTES = [warning(f"p{n}.csv: {n} gaps.") for n in range(5)]


@pytest.mark.parametrize(
    ("level", "expected"),
    [
        (
            logging.INFO,
            [*(note.text for note in NOTES[:3]), "And 2 more notes like these, which --verbose shows."],
        ),
        (logging.DEBUG, [note.text for note in NOTES]),
    ],
)
def test_like_notes_are_counted_unless_all_were_asked_for(caplog, level, expected):
    with caplog.at_level(level, "movekin"):
        log_notes(NOTES)
    assert [(each.levelno, each.message) for each in caplog.records] == [
        (logging.WARNING, t) for t in expected
    ]
