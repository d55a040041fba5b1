"""What the names of columns and sensors mean, however they are spelled."""

import re
import unicodedata
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from movekin.vocabulary.units import SECONDS, is_known, unit_named


class Role(StrEnum):
    TIME = "time"
    PERSON = "person"
    LABEL = "label"
    TAKE = "take"
    INDEX = "row number or id"
    EDGE = "start or end"
    SIGNAL = "signal"
    UNUSED = "not used"


# Within a role, earlier words are preferred when a file has several such columns.
ROLE_WORDS = {
    Role.TIME: "epoch unix timestamp timestamps datetime utc time date ts t elapsed seconds secs sec "
    "milliseconds millis ms micros nanos zeit zeitstempel datum tiempo temps",
    Role.PERSON: "person participant subject user patient volunteer domain individual pid subj sub",
    Role.LABEL: "activity posture label labels class exercise annotation behaviour behavior action pose "
    "gesture target category gt",
    Role.TAKE: "take recording session trial run segment file filename",
    Role.INDEX: "index idx id row rownum unnamed n no nr num number sample frame packet counter seq sequence",
}
RANKS = {word: (role, rank) for role, words in ROLE_WORDS.items() for rank, word in enumerate(words.split())}
QUALIFIERS = frozenset(
    ["name", "code", "type", "true", "truth", "stamp", "local", "system", "device", "sensor", "since"]
) | {"iso", "rel", "relative", "start", "fine", "logging", "of", "day", "in", "count", *SECONDS}
EDGES = frozenset(["start", "begin", "onset", "end", "stop", "finish"])
SPANS = frozenset(["window", "win", "bout", "interval", "event", "at"])

QUANTITIES = {
    "acc": "a ac acc accel accl acceleration accelerometer accelerometers gf gforce",
    "gyro": "g w gy gyr gyro gyros gyroscope gyroscopes omega angular",
    "mag": "m b mag magn magnet magnetic magnetometer",
}
SYNONYMS = {word: name for name, words in QUANTITIES.items() for word in words.split()}
# "ln" is Shimmer's low-noise accelerometer, its usual one.
FILLER = frozenset(["axis", "raw", "sensor", "data", "value", "values", "field", "velocity", "total", "ln"])
GLUED_AXIS = re.compile(rf"({'|'.join(SYNONYMS)}|q|quat)([xyzw])|([xyz])(acc|accel|gyr|gyro|mag|axis)")
BRACKETS = re.compile(r"[(\[{]([^)\]}]*)[)\]}]")
UNIT_SUFFIX = re.compile(r"(?<=[_ ])(m[_/ ]?s[_^]?-?[2²]|(?:deg|rad)[_/ ]?s|[a-zµμ]+)$", re.IGNORECASE)
WORD = re.compile(r"[A-Z]+(?![a-z])|[^\W\d_][^\W\d_A-Z]*|\d+")


class Name(NamedTuple):
    """A column's name, taken apart: "Wrist Accel X (mg)" is axis x of sensor wrist_acc, in mg."""

    words: tuple[str, ...]
    unit: str | None
    role: Role
    rank: int
    sensor: str = ""
    axis: str | None = None


def words_of(text: str) -> tuple[str, ...]:
    return tuple(word.lower() for word in WORD.findall(unicodedata.normalize("NFC", text)))


@lru_cache(maxsize=2**15)
def parse_name(column: str) -> Name:
    column = re.sub(r"/\(([^()]*)\)", r"/\1", unicodedata.normalize("NFKC", column))  # as in m/(s^2)
    column = re.sub(r"(?i)[(\[]([xyz])[)\]]", r" \1 ", re.sub(r"^gF(?=[xyz]$)", "gforce ", column))
    bracketed = BRACKETS.search(column)
    unit = unit_named(bracketed[1]) if bracketed else None
    bare = BRACKETS.sub(" ", column).strip()
    words = words_of(bare)
    if role := _role(words):
        return Name(words, unit or next((unit_named(w) for w in words if w in SECONDS), None), *role)
    if (suffix := UNIT_SUFFIX.search(bare)) and is_known(suffix[1]):
        unit, words = unit_named(suffix[1]), words_of(bare[: suffix.start()])
    apart = not {"x", "y", "z"}.isdisjoint(words)  # then "Gy" in "GyX" holds no axis
    parts = [part for word in words for part in ([word] if apart else _unglued(word))]
    axes = [part for part in parts if part in ("x", "y", "z")] or [p for p in parts[-1:] if p == "w"]
    if len(axes) != 1:
        return Name(words, unit, Role.SIGNAL, 0)
    parts.remove(axes[0])
    return Name(words, unit, Role.SIGNAL, 0, sensor_name("_".join(parts)), axes[0])


def sensor_name(text: str) -> str:
    """One spelling for each sensor: "Wrist Accelerometer" is wrist_acc."""
    words = [word for word in words_of(text) if word not in FILLER]
    if {"rotation", "rate"} <= set(words):  # Apple's name
        words = ["gyro" if word == "rotation" else word for word in words if word != "rate"]
    # A lone letter names a quantity only where nothing else does: "a" in "acc_a" tells two sensors apart.
    spelled_out = any(len(word) > 1 and word in SYNONYMS for word in words)
    return "_".join(dict.fromkeys(w if spelled_out and len(w) == 1 else SYNONYMS.get(w, w) for w in words))


def sensor_key(text: str) -> frozenset[str]:
    return frozenset(words_of(sensor_name(text)))


def measured_by(sensor: str) -> str:
    """acc, gyro or mag. A sensor that is named only for its place is an accelerometer."""
    return min(sensor_key(sensor) & {"gyro", "mag"}, default="acc")


def implied_words(sensor: str) -> frozenset[str]:
    """The words by which an option may choose a sensor: `wrist` goes by `acc` too."""
    return sensor_key(sensor) | {measured_by(sensor)}


def same_sensor(one: str, other: str) -> bool:
    """`wrist`, `wrist_acc` and `Accel Wrist` are one sensor; `wrist_gyro` is another."""
    return sensor_key(one) - {"acc"} == sensor_key(other) - {"acc"}


def _unglued(word: str) -> list[str]:
    glued = GLUED_AXIS.fullmatch(word)
    return [part for part in glued.groups() if part] if glued else [word]


def _role(words: tuple[str, ...]) -> tuple[Role, int] | None:
    """A name has a role when all its words agree on it, as in "subject_id" and "Time stamp"."""
    if not words or words[0] == "unnamed":
        return Role.INDEX, 0
    ranked = [RANKS[word] for word in words if word in RANKS]
    unknown = {word for word in words if word not in RANKS and word not in QUALIFIERS}
    if unknown or not ranked:
        return (Role.EDGE, 0) if EDGES.intersection(words) and unknown <= EDGES | SPANS else None
    numbered = any(role == Role.INDEX for role, _ in ranked)
    role, rank = min(ranked, key=lambda found: (found[0] == Role.INDEX, found[0] == Role.TAKE, found[1]))
    return role, 2 * rank + numbered
