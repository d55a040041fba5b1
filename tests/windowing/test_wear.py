import numpy as np
import pytest
from made_signals import axes, body, channels, grid, noise, plan, resting, swinging

from movekin.features.occupancy import empty, empty_loads
from movekin.windowing.condition import Condition
from movekin.windowing.wear import WearWatch, not_worn

HOUR = 720  # windows


def timeline(signal):
    start = 5.0 * np.arange(len(signal))
    return start, start + 5, start > 0, plan(axes()).describe({"wrist": signal})[1]


def day_with_a_rest(**sensor):
    active = swinging().repeat(50, axis=0)
    return timeline(np.concatenate([active, resting(2 * HOUR, **sensor), active]))


@pytest.mark.parametrize(("sd", "step"), [(0.0, 1 / 256), (0.003, 1 / 256), (0.01, 1 / 256), (0.006, 1 / 64)])
def test_two_hours_on_a_table_are_not_worn(sd, step):
    found = not_worn(*day_with_a_rest(sd=sd, step=step))
    assert np.flatnonzero(found).tolist() == list(range(50, 50 + 2 * HOUR))


def spells(*minutes):
    """Windows of spells that move and rest by turns; the first moves."""
    lengths = np.round(np.array(minutes) * 12).astype(int)
    condition = np.resize([Condition.SOUND, Condition.AT_REST], len(lengths)).repeat(lengths)
    start = 5.0 * np.arange(len(condition))
    return start, start + 5, start > 0, condition


def minutes_of(found):
    return found.sum() / 12


@pytest.mark.parametrize("first", [0, 1, HOUR // 2, HOUR - 1])
def test_a_nudge_each_hour_leaves_a_table_not_worn(first):
    table = resting(8 * HOUR)
    table[first or HOUR :: HOUR, :10] += np.random.default_rng(0).normal(0, 0.1, (10, 3))
    windows = timeline(table)
    assert not_worn(*windows)[windows[3] == Condition.AT_REST].all()
    assert minutes_of(not_worn(*windows)) > 479.9


def test_a_night_of_stillness_with_small_movements_is_worn():
    night = resting(8 * HOUR)
    twitch = 0.04 * np.sin(np.linspace(0, 2 * np.pi, 12))  # half a second, on one axis
    night[np.cumsum([20, 45, 50, 10, 55, 40, 35, 55, 50, 30, 45]) * 12, 40:52, 0] += twitch
    assert not not_worn(*timeline(night)).any()
    assert not WearWatch().push(*timeline(night)).any()


@pytest.mark.parametrize(
    ("day", "expected"),
    [
        ((30, 57, 30), 0),
        ((30, 60, 30), 60),
        ((0, 120, 170, 120), 410),  # under 3 h and under 80%
        ((0, 60, 100, 60), 120),
        ((0, 240, 190, 240), 480),
        ((0, 600, 350, 600), 1550),  # under 6 h and under 30%
        ((0, 900, 370, 900), 1800),
        ((0, 60, 10, 60, 140, 60), 330),  # short only beside the first two, once they are one
        ((20, 600, 20), 600),  # wear at the ends of a recording is no island
        ((5, 30, 1, 60, 1, 30, 5), 60),
    ],
)
def test_short_islands_of_wear_are_not_worn(day, expected):
    assert minutes_of(not_worn(*spells(*day))) == expected


@pytest.mark.parametrize(("minutes", "file", "stream"), [(30, 45, 16), (90, 0, 0), (0, 0, 0)])
def test_the_length_of_a_rest_can_be_set(minutes, file, stream):
    day = spells(10, 45, 10)
    assert minutes_of(not_worn(*day, minutes)) == file
    assert round(minutes_of(WearWatch(minutes).push(*day))) == stream


@pytest.mark.parametrize(("gap", "found"), [(20.0, True), (3600.0, False)])
def test_only_a_short_gap_joins_two_rests(gap, found):
    start = 5.0 * np.arange(HOUR) + gap * (np.arange(HOUR) >= HOUR / 2)
    windows = start, start + 5, np.diff(start, prepend=0) == 5, np.full(HOUR, Condition.AT_REST)
    assert set(not_worn(*windows)) == {found}
    assert WearWatch().push(*windows)[-1] == found


def test_a_faulty_window_does_not_end_a_rest():
    day = spells(0, 70)
    day[3][400] = Condition.FAULTY
    assert not_worn(*day).all()
    assert WearWatch().push(*day)[-1]


@pytest.mark.parametrize("block", [1, 97, 9999])
def test_a_stream_is_not_worn_from_the_end_of_the_hour(block):
    day, watch = day_with_a_rest(), WearWatch()
    found = [watch.push(*(part[at : at + block] for part in day)) for at in range(0, len(day[0]), block)]
    assert np.flatnonzero(np.concatenate(found)).tolist() == list(range(49 + 58 * 12, 50 + 2 * HOUR))


@pytest.mark.parametrize(("moves", "expected"), [(0.25, 32), (5, 2)])
def test_a_stream_stays_not_worn_after_a_nudge(moves, expected):
    assert round(minutes_of(WearWatch().push(*spells(0, 60, moves, 30, 0.25, 30)))) == expected


@pytest.mark.parametrize("seed", range(5))
def test_a_stream_says_of_a_rest_what_a_file_that_ended_there_would(seed):
    rng = np.random.default_rng(seed)
    day = spells(*np.column_stack([rng.choice([0.25, 1, 9], 8), rng.uniform(10, 90, 8)]).ravel())
    live = WearWatch().push(*day)
    for row in rng.choice(np.flatnonzero(day[3] == Condition.AT_REST), 40):
        assert live[row] == not_worn(*(part[: row + 1] for part in day))[-1]


def test_no_windows_give_no_answers():
    nothing = [part[:0] for part in timeline(swinging())]
    assert len(not_worn(*nothing)) == len(WearWatch().push(*nothing)) == 0


@pytest.mark.parametrize("sensor", [grid(), channels(128)])
@pytest.mark.parametrize("occupied", [True, False])
def test_a_noisy_empty_seat_is_empty_and_a_light_person_is_not(sensor, occupied):
    recipe = plan(sensor, window=None)
    people = body() * np.linspace(0.3, 1.5, 30, dtype=np.float32)[:, None, None]
    hiss = np.random.default_rng(0).uniform(-1, 3, (70, 1, 128)).astype(np.float32)
    features = recipe.describe({sensor.name: np.concatenate([people, hiss])})[0]
    thresholds = empty_loads(recipe, features[:30] if occupied else features, occupied)
    assert empty(recipe, features, thresholds).tolist() == [False] * 30 + [True] * 70


@pytest.mark.parametrize("sensors", [[channels()], [axes(), grid()]])
def test_a_quiet_spell_is_not_empty_unless_every_sensor_bears_a_load(sensors):
    recipe = plan(*sensors)
    loudness = np.float32([1e-3] * 5 + [1] * 15)[:, None, None]
    signals = {name: (s - s.mean(axis=1, keepdims=True)) * loudness for name, s in noise(recipe, 20).items()}
    features = recipe.describe(signals)[0]
    assert not empty(recipe, features, empty_loads(recipe, features, occupied=False)).any()
