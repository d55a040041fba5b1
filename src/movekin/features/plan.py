"""The feature set for a study, from the first samples of some of its recordings."""

from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np

from movekin.errors import InputError
from movekin.features.feature_set import FeatureSet
from movekin.recordings.clock.clock import Scale
from movekin.recordings.columns.unit_inference import measures, shows_signal
from movekin.recordings.recording import Recording
from movekin.recordings.study.study import Study
from movekin.vocabulary.names import same_sensor
from movekin.vocabulary.read_options import DEFAULT_WINDOW, FRAME
from movekin.vocabulary.sensor import Kind, Sensor
from movekin.windowing.fitting import FEWEST_SAMPLES

SURVEYED = 12  # recordings
SURVEY_BYTES = 2**19  # bytes at a time


def plan_features(study: Study, features: str = "default") -> FeatureSet:
    recordings, options = study.recordings, study.options
    picks = np.unique(np.linspace(0, len(recordings) - 1, SURVEYED).round().astype(int))
    surveys = [_survey(recordings[index]) for index in picks]
    found: dict[str, list[Sensor]] = defaultdict(list)
    for sensor in (sensor for survey in surveys for sensor in survey):
        found[next((name for name in found if same_sensor(name, sensor.name)), sensor.name)].append(sensor)
    # A sensor that only some files have is an extra, unless the files have nothing in common.
    most = max(map(len, found.values()))
    sensors = [_typical(seen) for seen in found.values() if 2 * len(seen) > len(surveys) or len(seen) == most]

    clocked = all(sensor.rate for sensor in sensors)
    ready_made = all(sensor.kind == Kind.FEATURES for sensor in sensors)
    window = options.window or (FRAME if ready_made and not clocked else DEFAULT_WINDOW)
    if isinstance(window, str):
        return FeatureSet.plan(sensors, None, None, features)
    if not clocked:
        raise InputError(
            f"{recordings[0]} has no time column. Name one with --time-column, give the sampling rate with "
            "--rate, or make each row a case with --window frame."
        )
    slowest = min(sensors, key=lambda sensor: sensor.rate or 0)
    if (slowest.rate or 0) * window < (FEWEST_SAMPLES if slowest.kind == Kind.AXES else 0.99):
        raise InputError(
            f"{recordings[0]} has {slowest.name} at {slowest.rate:g} Hz, too slow for windows of "
            f"{window:g} s. Export the raw signal rather than epochs, or give a longer --window or 'frame'."
        )
    return FeatureSet.plan(sensors, window, options.step or window, features)


def _survey(recording: Recording) -> list[Sensor]:
    blocks = recording.blocks(size=SURVEY_BYTES)
    names = [group.sensor.name for _, _, roles in blocks.tables for group in roles.groups]
    found: dict[str, Sensor] = {}
    shown = set()
    for block in blocks:
        for sensor, values in zip(block.sensors, block.values, strict=True):
            if sensor.name not in shown:
                found[sensor.name] = sensor
            if (sensor.rate or block.clock.scale == Scale.ROWS) and (
                sensor.kind != Kind.AXES or shows_signal(values).any()
            ):
                shown.add(sensor.name)
        if len(shown) == len(names):
            break
    return [found[name] for name in names if name in found]


def _typical(seen: list[Sensor]) -> Sensor:
    channels = Counter(sensor.channels for sensor in seen).most_common(1)[0][0]
    sensor = next(sensor for sensor in seen if sensor.channels == channels)
    rates = [each.rate for each in seen if each.rate]
    sensor = replace(sensor, rate=float(np.median(rates)) if rates else None)
    if sum(each.gravity for each in seen) >= 0.7 * len(seen):
        return replace(sensor, unit="g", gravity=True)
    units = Counter(each.unit for each in seen if each.unit and not each.gravity)
    if measures(sensor) == "acc" and units:
        return replace(sensor, unit="g", gravity=False)
    return replace(sensor, unit=units.most_common(1)[0][0] if units else None, gravity=False)
