import polars as pl
import pytest
from made_files import dated, walk, write

from movekin.errors import InputError
from movekin.recordings.study.study import open_study
from movekin.recordings.unused_options import readings_of, refuse_unused
from movekin.vocabulary.read_options import ReadOptions

IMU = walk().with_columns(pl.col("x", "y", "z").name.prefix("gyro_"))


def check(source, **options):
    given = ReadOptions.of(**options)
    refuse_unused(given, readings_of(open_study(source, given).recordings, ()), narrowed=False)


@pytest.mark.parametrize(
    ("source", "options"),
    [
        (walk(), {"timezone": "Asia/Tokyo"}),
        (walk(), {"header": "a,b,c,d"}),
        (walk(), {"layout": "{person}.csv"}),
        (walk(), {"unit": "acc=g,gyr0=deg/s"}),
        (walk(), {"grid": "2x2"}),
        (dated(walk()), {"time_format": "ms"}),
        (IMU, {"unit": "acc=g,gyro=g"}),
        ({"ann": walk()}, {"person": "bo"}),
    ],
)
def test_an_option_that_nothing_uses_is_refused(source, options):
    with pytest.raises(InputError, match=f"--{min(options).replace('_', '-')} .*eave it out"):
        check(source, **options)


def test_one_recording_that_uses_an_option_is_enough(tmp_path):
    paths = [
        write(tmp_path / "a.csv", walk()),
        write(tmp_path / "b.csv", ""),
        write(tmp_path / "c.csv", dated(IMU)),
    ]
    options = {"timezone": "Asia/Tokyo", "unit": "acc=g,gyro=deg/s"}
    check(paths, **options)
    with pytest.raises(InputError, match="no dates"):
        check(paths[:2], **options)


def test_a_unit_may_be_given_for_a_sensor_that_is_not_chosen():
    check(IMU, unit="acc=g,gyro=deg/s", sensors="acc")
    with pytest.raises(InputError, match="suits none"):
        check(IMU, unit="gyro=deg/s", sensors="acc")


@pytest.mark.parametrize("option", [{"unlabelled": "other"}, {"video_start": 3}])
def test_an_option_about_labels_is_refused_where_paths_give_them(tmp_path, option):
    write(tmp_path / "p1/walk.csv", walk())
    with pytest.raises(InputError, match=f"--{min(option).replace('_', '-')} would do nothing"):
        check(tmp_path, **option)
