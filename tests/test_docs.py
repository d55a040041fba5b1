"""The demo, and the examples of the manual, which start from what the demo leaves."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import movekin
from movekin.example import PACKED

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def shell(script, folder):
    path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(
        ["bash", "-ec", script], cwd=folder, env=os.environ | path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def demonstrated(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    return folder, shell(f"XDG_CACHE_HOME={shlex.quote(str(folder / 'cache'))} movekin demo 2>&1", folder)


@pytest.fixture
def folder(demonstrated, tmp_path, monkeypatch):
    shutil.copytree(demonstrated[0] / "movekin-demo", tmp_path / "movekin-demo")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize(("setting", "percent"), {"cold": 88.6, "adapted": 95.0}.items())
def test_accuracy_on_the_demo_study_stays_within_two_points(demonstrated, setting, percent):
    """On real people who were held out. After a gain, raise the figure, so that it guards the gain too."""
    found = float(re.search(rf"default +{setting} +([\d.]+)", demonstrated[1])[1])
    assert abs(found - percent) < 2


def test_the_demo_recognises_a_real_new_person(folder):
    (timeline,) = movekin.predict("movekin-demo/shoulder.movekin", "movekin-demo/new-person.csv").timelines
    assert (timeline.activity == timeline.labels.at(timeline.start + 2.5)).mean() > 0.9
    assert len(list(folder.glob("movekin-demo/*.html"))) == 2


def test_the_demo_counts_two_sets_of_twenty_on_one_screen(demonstrated):
    assert len([line for line in demonstrated[1].splitlines() if not line.endswith(" done.")]) <= 24
    assert "Found" not in demonstrated[1]
    assert int(re.search(r"^abduction .* (\d+)$", demonstrated[1], re.MULTILINE)[1]) == pytest.approx(
        40, abs=2
    )


def test_the_commands_that_the_demo_prints_do_what_it_did(demonstrated, folder):
    bouts = folder / "movekin-demo/bouts.csv"
    before = bouts.read_text()
    bouts.unlink()
    output = shell("\n".join(re.findall(r"^\$ (.*)", demonstrated[1], re.MULTILINE)), folder)
    assert bouts.read_text() == before
    assert re.search(r"default +adapted.*", output)[0] in demonstrated[1]


def test_the_demo_replaces_no_file_of_the_users(folder):
    (changed := folder / "movekin-demo/new-person.csv").write_text("mine")
    with pytest.raises(movekin.InputError, match="would be lost"):
        movekin.demo()
    assert changed.read_text() == "mine"


def test_the_demo_study_is_small_and_keeps_its_credit():
    assert sum(path.stat().st_size for path in PACKED.rglob("*.*")) < 3e6
    assert "Burns" in (PACKED / "LICENSE.txt").read_text()


@pytest.mark.parametrize("page", sorted(ROOT.glob("docs/guides/*.md")), ids=lambda page: page.stem)
def test_the_examples_of_a_guide_run(page, folder, capsys):
    assert shell("\n".join(blocks(page, "sh")), folder)
    for code in blocks(page, "python"):
        exec(code, {})
        assert capsys.readouterr().out


def test_the_readmes_python_runs(folder, capsys):
    exec(*blocks(ROOT / "README.md", "python"), {})
    assert "abduction" in capsys.readouterr().out


def test_the_learner_in_the_contributing_page_learns(model):
    exec(*blocks(ROOT / "CONTRIBUTING.md", "python"), names := {"__name__": __name__})
    points, labels = model.cases.rows, (model.cases.activity == "run").astype(int)
    assert (names["Centroids"]().learn(points, labels, labels).scores(points).argmax(axis=1) == labels).all()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w\- ]", "", text.lower()).replace(" ", "-") for text in headings]
