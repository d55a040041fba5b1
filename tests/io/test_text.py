import gzip
import re

import numpy as np
import polars as pl
import pytest
from made_files import EPOCH, assert_same_signal, dated, read, walk, write

from movekin.errors import InputError
from movekin.io.formats import open_tables
from movekin.io.text import LineParser
from movekin.limits import LONGEST_LINE, MOST_CHANNELS
from movekin.vocabulary.read_options import ReadOptions

FRAME = walk(20.5).with_columns(activity=pl.lit("walking"))
TEXT = FRAME.write_csv()
HEADER, BODY = TEXT.split("\n", 1)
CLEAN = read(FRAME)


def with_line(number, line):
    lines = TEXT.splitlines()
    return "\n".join([*lines[:number], line, *lines[number:], ""])


SAVED_AS = {
    "tabs": TEXT.replace(",", "\t"),
    "bars": TEXT.replace(",", "|"),
    "spaces": TEXT.replace(",", " "),
    "aligned with spaces": "  " + TEXT.replace(",", "   ").replace("\n", "\n  "),
    "padded cells": TEXT.replace(",", " , "),
    "semicolons": TEXT.replace(",", ";"),
    "decimal commas": TEXT.replace(",", ";").replace(".", ","),
    "tabs and decimal commas": TEXT.replace(",", "\t").replace(".", ","),
    "quoted decimal commas": FRAME.write_csv(quote_style="always").replace(".", ","),
    "quotes": FRAME.write_csv(quote_style="always"),
    "byte-order mark": "\ufeff" + TEXT,
    "Windows line ends": TEXT.replace("\n", "\r\n"),
    "doubled Windows line ends": TEXT.replace("\n", "\r\r\n"),
    "Macintosh line ends": TEXT.replace("\n", "\r"),
    "no last line end": TEXT.rstrip(),
    "title": "Export of 15 March\nRate,50,,,\n,,,,\n\n" + TEXT,
    "separator line": "sep=,\n" + TEXT,
    "comments": "# device 7, left wrist\n" + with_line(300, "# battery low"),
    "commented header": "# " + TEXT,
    "row of units": f"{HEADER}\ns,g,g,g,\n{BODY}",
    "row of dashes": f"{HEADER}\n-,-,-,-,\n{BODY}",
    "labels padded with NUL": TEXT.replace("walking", "walking\0\0", 99),
    "empty rows": with_line(300, "\n,,,,\n") + "\n\n",
    "header repeated": with_line(300, HEADER),
    "footer": TEXT + "End of export\n",
    "stray quote": with_line(300, 'a "note'),
    "trailing separators": TEXT.replace("\n", ",\n"),
    "trailing separators in rows only": f"{HEADER}\n" + BODY.replace("\n", ",\n"),
    "true minus signs": TEXT.replace("-", "\u2212").replace("e\u2212", "e-"),
    "pandas index": FRAME.with_row_index("").write_csv(),
    "cut in a number": TEXT[: TEXT.rindex("\n", 0, -1) + 10],
    "cut in the label": TEXT[:-4],
    "no header": BODY,
    "rows ended by semicolons": TEXT.replace("\n", ";\n"),
    "rows ended by semicolons, and no header": BODY.replace("\n", ";\n").rstrip(),
    "rows ended by bars": f"{HEADER}\n" + BODY.replace("\n", "|\n"),
    "row of units, mostly unknown": f"{HEADER}\ns,no_units,no_units,no_units,no_units\n{BODY}",
    "no header but a byte-order mark": "\ufeff" + BODY,
}


@pytest.mark.parametrize("form", SAVED_AS)
@pytest.mark.parametrize("size", [2**22, 3000])
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, form, size):
    found = read(write(tmp_path / "a.csv", SAVED_AS[form]), size=size)
    assert_same_signal(found, CLEAN, 1e-6)
    assert found.starts == [0, 5, 10, 15]
    assert set(found.blind.label) == {"walking"}


def test_gzip_and_parquet_read_as_plain_text_does(tmp_path):
    FRAME.write_parquet(tmp_path / "a[1].parquet")
    for path in tmp_path / "a[1].parquet", write(tmp_path / "a.csv.gz", gzip.compress(TEXT.encode())):
        assert_same_signal(read(path, size=999), CLEAN, 1e-6)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("5.991,0.1,oops,0.9,walking", "'oops' in column 'y' is not a number"),
        ("5.991,0,1,0,2,0,9,walking", "'5.991,0,1,0,2,0,9,walking' does not have 5 cells"),
        ("?,1,1,1,walking", "'?' in column 'time' is not a time"),
    ],
)
def test_a_spoilt_line_is_passed_over_and_its_number_given(tmp_path, line, cause):
    found = read(write(tmp_path / "a.csv", with_line(301, line)))
    assert_same_signal(found, CLEAN, 1e-6)
    assert f"1 unreadable row, the first in line 302, where {cause}" in found.notes


def test_a_label_cut_short_makes_no_class_even_of_one_row(tmp_path):
    assert set(read(write(tmp_path / "a.csv", TEXT[:-4]), window="frame").blind.label) == {"walking"}


def test_decimal_commas_that_first_appear_late_are_still_decimal(tmp_path):
    path = write(tmp_path / "a.csv", "left;right\n" + "0;3\n" * 300 + "1,250;0,125\n")
    assert read(path, window="frame").signal[-1, 0].tolist() == [1.25, 0.125]


def test_thousands_separators_are_not_decimal_marks(tmp_path):
    english = write(tmp_path / "a.csv", 'left,right\n"28,640",850\n"1,234.5","9,822"\n')
    german = write(tmp_path / "b.csv", "left;right\n28.640;850\n1.234,5;9.822\n")
    for path in english, german:
        assert read(path, window="frame").signal[:, 0].tolist() == [[28640, 850], [1234.5, 9822]]


def test_columns_headed_by_numbers_are_not_a_first_row(tmp_path):
    path = write(tmp_path / "a.csv", "person,label,0,1,2,3\n" + "p,a,0.5,7,2,4\n" * 3)
    found = read(path, window="frame")
    assert found.signal[:, 0].tolist() == [[0.5, 7, 2, 4]] * 3
    assert set(found.blind.person) == {"p"}


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "", "is empty"),
        ("a.csv", HEADER + "\n", "no rows"),
        ("a.csv", "Dear reader,\nnothing here.\n", "no rows of numbers"),
        ("a.csv", TEXT.encode("utf-16"), "not UTF-8"),
        ("a.csv", (TEXT + "21,0,0,1,caf\xe9\n").encode("latin-1"), "not UTF-8"),
        ("a.csv", TEXT.replace("y", "x", 1), "two columns called 'x'"),
        ("a.csv", "1" * (LONGEST_LINE + 9), "past the limit"),
        ("a.csv", TEXT + "1" * (LONGEST_LINE + 9), "past the limit"),
        ("a.csv", ("1," * (MOST_CHANNELS + 99) + "1\n") * 3, "past the limit"),
        ("a.csv.gz", gzip.compress(TEXT.encode())[:-999], "damaged or cut short"),
        ("a.parquet", TEXT, "damaged"),
        ("a.json", '{"a": 1}', "not a pressure mat's export"),
    ],
    ids=range(12),
)
def test_a_file_that_cannot_be_read_is_named_with_the_cause(tmp_path, name, content, cause):
    with pytest.raises(InputError, match=f"{re.escape(name)} .*{cause}"):
        read(write(tmp_path / name, content))


def test_a_file_of_mostly_spoilt_rows_is_refused(tmp_path):
    spoilt = FRAME.with_columns(x=pl.Series(np.where(np.arange(len(FRAME)) > 400, "err", "0.1")))
    with pytest.raises(InputError, match="first in line 403"):
        read(write(tmp_path / "a.csv", spoilt))


def test_empty_lines_and_comments_never_go_the_slow_way_and_keep_their_line_numbers(tmp_path, monkeypatch):
    filler = ("\n" * 9 + "# note\n") * 10_000
    assert "in line 100401" in read(write(tmp_path / "a.csv", with_line(400, filler + "oops"))).notes
    monkeypatch.delattr(LineParser, "_parse_untidy")
    assert_same_signal(read(write(tmp_path / "b.csv", with_line(400, filler))), CLEAN, 1e-6)


def test_an_empty_row_takes_no_row_number(tmp_path):
    path = write(tmp_path / "a.csv", "a,b,c,d\n5,2,3,1\n\n2,7,1,1\n,,,\n4,4,9,2\n")
    assert read(path, window="frame").starts == [0, 1, 2]


@pytest.mark.parametrize("separator", [",", "\t", " "])
@pytest.mark.parametrize("header", [True, False])
def test_a_serial_monitors_stamps_are_the_clock(tmp_path, separator, header):
    lines = dated(walk(20.5), "%T%.3f").write_csv(separator=separator).splitlines()
    lines[0] = lines[0].replace("time", "11:59:59.990")
    text = "".join(line.replace(separator, " -> ", 1) + "\n" for line in lines[not header :])
    found = read(write(tmp_path / "log.txt", text))
    assert_same_signal(found, CLEAN, 1e-6)
    assert (found.starts[0], set(found.blind.label), found.notes.count("unreadable")) == (43200, {""}, 0)


@pytest.mark.parametrize("serial", ["S1", "Shimmer_952D"])
def test_a_shimmer_export_gives_the_same_sensor_from_any_device(tmp_path, serial):
    names = [f"{serial}_{name}_CAL" for name in ["Timestamp_Unix", "Accel_LN_X", "Accel_LN_Y", "Accel_LN_Z"]]
    body = walk(20.5).select((pl.col("time") + EPOCH) * 1000, pl.col("x", "y", "z") * 9.80665)
    text = f'"sep=,"\n{",".join(names)},\nms,m/(s^2),m/(s^2),m/(s^2),\n'
    found = read(
        write(tmp_path / "a.csv", text + body.write_csv(include_header=False, line_terminator=",\n"))
    )
    assert_same_signal(found, CLEAN)
    assert {name: sensor.unit for name, sensor in found.accounts[0].sensors.items()} == {"acc": "m/s2"}


@pytest.mark.parametrize("separator", [",", "\t"])
@pytest.mark.parametrize(
    ("early", "late", "values"),
    [
        (0, ["0,012", "1,004"], [0.012, 1.004]),
        (0, ["0", "1,250"], [0, 1.25]),
        (850, ["990", "1,250"], [990, 1250]),
    ],
)
def test_a_comma_that_first_appears_late_is_judged_by_the_numbers_around_it(
    tmp_path, separator, early, late, values
):
    text = ("left,right\n" + f"{early},0\n" * 300).replace(",", separator)
    text += separator.join(f'"{cell}"' for cell in late) + "\n"
    assert read(write(tmp_path / "a.csv", text), window="frame").signal[-1, 0] == pytest.approx(values)


def test_a_block_is_bounded_by_rows_and_lines_keep_their_numbers(tmp_path, monkeypatch):
    monkeypatch.setattr("movekin.io.text.MOST_CELLS", 9000)
    path = write(tmp_path / "a.csv", with_line(301, "\n" * 30_000 + ",,,,\n" * 5000 + "oops") + "\n" * 30_000)
    (table,) = open_tables(path, ReadOptions())
    assert max(len(rows.values) for rows in table.read(["x"], [], 2**22)) < 1200
    found = read(path)
    assert_same_signal(found, CLEAN, 1e-6)
    assert "the first in line 35302" in found.notes


@pytest.mark.parametrize("name", ["Null", "null", "NA", "N/A", "None"])
@pytest.mark.parametrize("header", [True, False])
def test_a_class_may_be_called_null(tmp_path, name, header):
    frame = FRAME.with_columns(activity=pl.when(pl.col("time") < 10).then(pl.lit(name)).otherwise("activity"))
    found = read(write(tmp_path / "a.csv", frame, include_header=header))
    assert found.aligned.label.tolist() == [name, name, "walking", "walking"]
