import json
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import regscope
from regscope.analysis.outliers.settings import WhatIf
from regscope.base.errors import InputError
from regscope.data.marks import Marks
from regscope.data.range_columns import RangeColumns
from regscope.data.source import HeldFrame, Inputs, Reading, Roles, Source
from regscope.fits.settings import Fitting
from regscope.project.storage import for_another_file, load_project, open_unchanged, save_project, save_review
from regscope.project.upgrades import FORMAT
from regscope.study.spec import Exclusion, Spec
from tests.core_support import run

ROOT = Path(__file__).parents[2]
DIGEST = "0" * 64


@pytest.fixture
def project(tmp_path):
    return shutil.copytree(Path(__file__).parent / "saved", tmp_path / "review") / "format-1.regscope"


@pytest.fixture
def data(project):
    return project.with_name("predictions.csv")


def save(spec, path):
    save_review(spec, run(spec, stages=()), path)


def insert_a_row(data):
    data.write_text(data.read_text().replace("a,11", "z,1,1\na,11"))


@pytest.mark.parametrize("number", range(1, FORMAT + 1))
def test_a_project_of_every_format_opens_with_its_numbers(project, number):
    saved = project.with_name(f"format-{number}.regscope")
    assert json.loads(saved.read_bytes())["format"] == number
    review = regscope.review(saved)
    assert review.to_frame()["mae"].to_dict() == {"forest": 1.75, "linear": 1.25}
    assert [(one.rows, one.reason) for one in review.result.spec.exclusions] == [((5,), "Typing slip")]
    assert review.result.spec.notes == "Checked against the ledger."


def test_an_upgrade_keeps_every_setting_as_it_was_saved(project):
    def within(old, new):
        if isinstance(old, list):
            return len(old) == len(new) and all(map(within, old, new))
        return all(within(value, new[key]) for key, value in old.items()) if isinstance(old, dict) else old == new

    old, opened = json.loads(project.read_bytes()), load_project(project)
    save_project(opened.spec, opened.digests, project)
    new = json.loads(project.read_bytes())
    assert new["format"] == FORMAT and within({key: old[key] for key in ("settings", "sources")}, new)


def test_every_kind_of_setting_comes_back(tmp_path):
    main = Source.of_file(tmp_path.resolve() / "a.xlsx", Reading("R&D", 3, None, ",", "cp1252", (), False))
    marks = Marks(("id", "day"), True, "y", ("m",), (("007", "2025-03-01"),), (0.1 + 0.2,), (2**53 - 1,))
    spec = Spec(
        Inputs(
            main,
            more=(Source("April", text="y\n"),),
            lookups=(Source("Items", text="id\n"),),
            others=(Source("Pasted", text="x\r\n价格 \ud83d\n"), Source.of_file(tmp_path.resolve() / "b.csv")),
        ),
        Roles("y", (), ("x",), "w", "", None, "model", ("id", "day"), True, ("old",), derived=(("z", "x / 2"),)),
        Fitting(("huber",), 2, False, 0.1 + 0.2, 7),
        WhatIf(factor=2, every=3, refit=True),
        ranges=RangeColumns((("m", "a", "b", None), ("m", "c", "d", 80.0)), (("m", "q", 0.1),), (("m", "s"),)),
        predictors=(("", 2), ("=1+1", 5)),
        corrections=(("m", "exp"),),
        exclusions=(Exclusion(tuple(np.arange(2, 5)), '"why"\n<b>', numbered_in=DIGEST), Exclusion((9,), "", marks)),
        notes="two\nlines",
    )
    save_project(spec, [DIGEST] * 5, tmp_path / "p.regscope")
    assert load_project(tmp_path / "p.regscope").spec == spec


def test_a_project_moves_with_its_data(project, tmp_path):
    (project.parent / "saved").mkdir()
    save(open_unchanged(project), project.parent / "saved" / "p.regscope")
    moved = project.parent.rename(tmp_path / "elsewhere") / "saved" / "p.regscope"
    assert json.loads(moved.read_bytes())["sources"]["main"]["path"] == "../predictions.csv"
    assert open_unchanged(moved).exclusions


def test_a_source_on_another_drive_gets_its_whole_path(project, data, monkeypatch):
    def no_way(*_):
        raise ValueError("path is on mount 'D:', start on mount 'C:'")

    spec = open_unchanged(project)
    monkeypatch.setattr("os.path.relpath", no_way)
    save_project(spec, load_project(project).digests, project)
    assert json.loads(project.read_bytes())["sources"]["main"]["path"] == data.resolve().as_posix()
    assert open_unchanged(project) == spec


def test_a_moved_source_is_asked_for_and_keeps_its_exclusions(project, data, tmp_path):
    moved = data.rename(tmp_path / "renamed.csv")
    assert load_project(project).missing() == [0]
    with pytest.raises(InputError, match=r"predictions\.csv, which cannot be found"):
        open_unchanged(project)
    relocated = load_project(project).relocated(0, moved)
    assert (relocated.altered(), run(relocated.spec, stages=()).excluded) == ([], 1)


@pytest.mark.parametrize("number", [1, 2])
def test_the_row_numbers_of_an_older_project_wait_for_their_file(project, data, number):
    project, original = project.with_name(f"format-{number}.regscope"), data.read_text()
    insert_a_row(data)
    result = regscope.review(project).result
    assert result.excluded == 0 and "exclusions_unmatched" in [finding.code for finding in result.findings]
    save(open_unchanged(project), project)
    assert regscope.review(project).result.excluded == 0
    data.write_text(original)
    save(open_unchanged(project), project)
    insert_a_row(data)
    assert regscope.review(project).result.placed[0].present == (6,)


def test_a_changed_source_opens_with_a_warning_where_nothing_is_excluded(project, data):
    save(replace(open_unchanged(project), exclusions=()), project)
    insert_a_row(data)
    command = [sys.executable, "-m", "regscope", "score", project, "--format", "json"]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", cwd=ROOT)
    assert json.loads(done.stdout)["rows"]["read"] == 6
    (warning,) = done.stderr.splitlines()
    assert "predictions.csv has changed since format-1.regscope was saved" in warning


def test_an_option_that_renumbers_the_rows_keeps_the_exclusions_with_theirs(project, tmp_path):
    (tmp_path / "more.csv").write_text("id,forest,linear\nf,1,1\n")
    assert regscope.review(project, separator=",", append=tmp_path / "more.csv").to_frame().mae["forest"] == 1.75


def test_options_can_mend_an_older_project_whose_file_has_other_columns(project, data):
    data.write_text(data.read_text().replace("forest", "trees"))
    result = regscope.review(project, predicted=["trees"]).result
    assert result.excluded == 0 and "exclusions_unmatched" in [finding.code for finding in result.findings]


def test_other_options_apply_over_the_exclusions(project):
    assert regscope.review(project, metric="rmse", key="ID", exclude=[2]).result.excluded == 2


def test_another_file_keeps_the_settings_and_the_exclusions(project, tmp_path):
    spec = replace(open_unchanged(project), corrections=(("forest", "exp"),))
    moved, roles = for_another_file(spec, tmp_path / "april.csv"), spec.roles.choosing(target_column=None, split=None)
    assert (moved.exclusions, moved.notes, moved.corrections) == (spec.exclusions, "", ())
    assert (moved.inputs.main.name, moved.roles, moved.requirements) == ("april.csv", roles, ("mae<=2",))


def test_models_named_after_their_file_follow_it(tmp_path):
    for name in ("a.csv", "b.csv", "c.csv"):
        (tmp_path / name).write_text("id,prediction\nx,1\ny,2\nz,4\n")
    truth = Source("truth", text="id,actual\nx,1\ny,3\nz,3\n")
    spec = Spec(Inputs(Source.of_file(tmp_path / "a.csv"), truth, (Source.of_file(tmp_path / "b.csv"),)))
    spec = replace(spec, roles=run(spec, stages=()).dataset.roles)
    result = run(for_another_file(spec, tmp_path / "c.csv"), stages=())
    assert result.models == ["prediction (c.csv)", "prediction (b.csv)"]


def test_what_cannot_be_saved_harms_no_file(project, data):
    spec, before = open_unchanged(project), (project.read_bytes(), data.read_bytes())
    with pytest.raises(InputError, match="is a source"):
        save(spec, data)
    with pytest.raises(InputError, match="DataFrame"):
        save_project(Spec(Inputs(Source("data", frame=HeldFrame(pd.DataFrame())))), [""], project)
    with pytest.raises(InputError, match="cannot be saved"):
        save_project(spec, ["", ""], project)
    assert (project.read_bytes(), data.read_bytes()) == before


def test_a_newer_format_is_refused_as_such(project):
    project.write_text('{"application": "RegScope", "format": 99, "anything": "else"}')
    with pytest.raises(InputError, match="newer version of RegScope, in format 99"):
        load_project(project)


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: content[:400],
        lambda content: b"",
        lambda content: b"\x89PNG\xff\xfe",
        lambda content: b"[" * 100_000,
        lambda content: content.replace(b'"format": 1', b'"format": true'),
        lambda content: content.replace(b'"cutoff": 3.5', b'"cutoff": NaN'),
        lambda content: content.replace(b'"cutoff": 3.5', b'"cutoff": -1'),
        lambda content: content.replace(b'"notes"', b'"exclusions": [], "notes"'),
        lambda content: content.replace(b'"notes"', b'"colour": 1, "notes"'),
        lambda content: content.replace(b'"path": "predictions.csv"', b'"path": null'),
        lambda content: content.replace(b'"sha256": "', b'"sha256": "z'),
    ],
)
def test_a_damaged_project_is_refused_and_left_alone(project, damage):
    content = damage(project.read_bytes())
    project.write_bytes(content)
    with pytest.raises(InputError, match="is damaged"):
        load_project(project)
    assert project.read_bytes() == content


def spoiled(node):
    """Copies of a JSON value, each with one entry lost or of a type that it cannot have."""
    yield from ([[{}], {"x": 1}] if node is None else [[{}], 1 if isinstance(node, str | bool) else "1"])
    if isinstance(node, dict):
        for key, value in node.items():
            yield {name: other for name, other in node.items() if name != key}
            yield from (node | {key: wrong} for wrong in spoiled(value))
    elif isinstance(node, list):
        for index, value in enumerate(node):
            yield from ([*node[:index], wrong, *node[index + 1 :]] for wrong in spoiled(value))


@pytest.mark.parametrize("number", range(1, FORMAT + 1))
def test_every_entry_is_checked(project, number):
    project = project.with_name(f"format-{number}.regscope")
    documents = list(spoiled(json.loads(project.read_bytes())))
    assert len(documents) > 200
    for document in documents:
        project.write_text(json.dumps(document))
        with pytest.raises(InputError, match="is damaged"):
            load_project(project)


SAVE_AND_STALL = """
import dataclasses, os, pathlib, sys
from regscope.project.storage import load_project, save_project

def stall(descriptor):
    os.ftruncate(descriptor, 100)
    print(sorted({"numpy", "pandas", "PySide6"} & set(sys.modules)), flush=True)
    sys.stdin.read()

os.fsync = stall
path = pathlib.Path(sys.argv[1])
project = load_project(path)
save_project(dataclasses.replace(project.spec, notes="later"), project.digests, path)
"""


def test_killing_the_process_during_a_save_loses_nothing(project):
    before = project.read_bytes()
    command = [sys.executable, "-c", SAVE_AND_STALL, project]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, cwd=ROOT) as saver:
        heavy_imports = saver.stdout.readline().strip()
        saver.kill()
    assert heavy_imports == "[]"
    assert project.read_bytes() == before
    save(replace(open_unchanged(project), notes="again"), project)
    assert open_unchanged(project).notes == "again"
