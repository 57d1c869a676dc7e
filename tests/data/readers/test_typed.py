"""What pandas, Polars and Spark write is read as they mean it."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from regscope.base.atomic import check_target
from regscope.base.errors import InputError
from regscope.data.readers import records
from regscope.data.readers.load import preview, read_table
from regscope.data.source import Inputs
from regscope.project.storage import load_project, open_unchanged, save_project
from regscope.study.spec import Spec
from tests.data.reviewing import codes, dataset_of, source_of

BASE = pd.DataFrame({"actual": [1.0, 2, 3, 4], "pred": [1.5, 2, 2, 5]})


@pytest.fixture(params=["frame", "parquet", "feather"])
def stored(request, tmp_path):
    def store(frame):
        if request.param == "frame":
            return source_of(frame)
        getattr(frame, f"to_{request.param}")(tmp_path / "in")
        return source_of(tmp_path / "in")

    return store


def texts(table, name):
    return table.cells[name].texts_at(np.arange(table.count))


def test_long_text_that_recurs_is_kept_once(stored):
    notes = ["x" * 3000, None, "y" * 3000, "x" * 3000] * 1000
    frame = pd.concat([BASE] * 1000, ignore_index=True).assign(note=pd.Categorical(notes))
    dataset = dataset_of(stored(frame))
    assert dataset.catalog.tables[0].cells["note"].text().nbytes < 100_000
    found, labels = dataset.labels("note")
    assert [labels[code] or None for code in found] == notes
    assert dataset.matching("yy").sum() == 1000


def test_plain_parquet_text_that_recurs_is_kept_once(tmp_path):
    pq.write_table(pa.table({"note": ["x" * 3000] * 4000}), tmp_path / "in")
    assert read_table(source_of(tmp_path / "in")).cells["note"].text().nbytes < 100_000


@pytest.mark.parametrize("lines", [True, False])
def test_rare_fields_are_left_out_of_a_vast_table(lines):
    rows = [{"actual": row, "pred": 1, f"k{row % 1500}": 1} for row in range(4000)]
    table = read_table(source_of("\n".join(map(json.dumps, rows)) if lines else json.dumps(rows)))
    assert (list(table.cells), table.count, codes(table)) == (["actual", "pred"], 4000, ["rare_fields"])
    assert len(read_table(source_of(json.dumps(rows[:300]))).cells) == 302


def test_durations_are_seconds(stored):
    seconds = [90_061.5, -1.25, np.nan, 0]
    frame = BASE.assign(wait=pd.to_timedelta(seconds, unit="s"))
    for source in (stored(frame), source_of(frame.to_json(orient="records", lines=True, date_format="iso"))):
        table = read_table(source)
        np.testing.assert_array_equal(table.cells["wait"].values(), seconds)
        scored = dataset_of(source, actual="wait", predicted=(BASE.columns[-1],))
        assert [finding.text for finding in scored.findings] == ["wait holds durations, which are read as seconds."]


@pytest.mark.parametrize(
    ("index", "name"),
    [(pd.RangeIndex(4, name="Id"), "Id"), (pd.RangeIndex(9, 1, -2), "index"), (pd.RangeIndex(4), None)],
)
def test_a_range_index(stored, index, name):
    table = read_table(stored(BASE.set_axis(index)))
    found = {key: cells.values().tolist() for key, cells in table.cells.items() if key not in BASE}
    assert found == ({name: list(index)} if name else {})


@pytest.mark.parametrize("frequency", ["M", "Q", "Q-MAR", "Y-JUN", "W", "W-WED", "D", "h", "15min", "s"])
def test_periods_start_when_pandas_says(stored, frequency):
    index = pd.period_range("1969-12-30", periods=4, freq=frequency, name="when")
    cells = read_table(stored(BASE.set_axis(index))).cells["when"]
    assert (cells.kind, cells.values().tolist()) == ("date", [period.start_time.timestamp() for period in index])


@pytest.mark.parametrize("writer", [pa.ipc.new_file, pa.ipc.new_stream])
def test_views_and_streams(tmp_path, writer):
    views = pa.array(["north", "a name of over twelve bytes"], pa.string_view())
    table = pa.table(
        {"y": [1, 2], "a": views, "b": pa.DictionaryArray.from_arrays(pa.array([1, None], "uint8"), views)}
    )
    with writer(str(tmp_path / "in"), table.schema) as file:
        file.write(table)
    read = read_table(source_of(tmp_path / "in"))
    assert (texts(read, "a"), texts(read, "b")) == (views.to_pylist(), [views[1].as_py(), ""])


@pytest.mark.parametrize("kind", ["float32", "float16"])
def test_narrow_floats_show_their_own_digits(stored, kind):
    rates = np.array([0.1, 0.3, 0.1, 2048], kind)
    source, shown = stored(BASE.assign(rate=rates)), ["0.1", "0.3", "0.1", "2048"]
    table = read_table(source)
    assert texts(table, "rate") == table.cells["rate"].text().to_pylist() == shown
    assert [row[2] for row in preview(source).cells] == shown
    assert dataset_of(source).labels("rate")[1] == ("0.1", "0.3", "2048")
    assert table.cells["rate"].values().tolist() == rates.tolist()


@pytest.mark.parametrize("zone", ["Europe/Berlin", "America/St_Johns", "UTC"])
def test_zoned_times_keep_their_clock(stored, zone):
    times = pd.to_datetime(["2024-01-01 23:00", "2024-03-31 01:00", "2024-10-27 00:30", "2024-10-27 01:30"], utc=True)
    times = times.tz_convert(zone)
    field = dataset_of(stored(BASE.assign(time=times))).view("time").field
    assert field.cells.values().tolist() == [time.timestamp() for time in times]
    local = [time.timestamp() for time in times.tz_localize(None)]
    assert field.clock.tolist() == field.cells.typed_clock().tolist() == local
    assert texts(field.table, "time") == [str(time).replace("+00:00", "Z") for time in times]


def test_arrow_and_python_read_json_lines_alike(monkeypatch):
    rows = [{"y": 1, "id": "007", "ok": True, "day": "2024-01-01T00:00:00"}, {"y": 2.5, "ok": None, "id": None}] * 150
    odd = [{"y": 2**60 + 1}, {"y": "failed"}, {"new": 1}, {"ok": False}]
    sources = [source_of("\n".join(map(json.dumps, [*rows, last]))) for last in odd]
    sources.append(replace(sources[-1], text=sources[-1].text + '\n\n{"y": 3}'))

    def content():
        tables = map(read_table, sources)
        return [{name: (cells.kind, texts(table, name)) for name, cells in table.cells.items()} for table in tables]

    quick = content()
    monkeypatch.setattr(records, "plain_columns", lambda *_: None)
    assert quick == content()


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "out"
    for name, rows in (("k=b%2Fc/part-0", [3]), ("k=a/part-10", [2]), ("k=a/part-9", [0, 1]), ("k=a/part-1", [])):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        BASE.iloc[rows].to_parquet(folder / f"{name}.parquet", index=False)
    (folder / "_SUCCESS").touch()
    (folder / "k=a/.part-9.parquet.crc").write_bytes(b"crc")
    return folder


def test_a_folder_is_one_table(folder):
    table = read_table(source_of(folder))
    assert (texts(table, "actual"), texts(table, "k"), codes(table)) == (list("1234"), ["a", "a", "a", "b/c"], [])
    assert preview(source_of(folder), 1).cells == (("1", "1.5", "a"),)
    assert codes(read_table(source_of(folder / "k=a/part-9.parquet"))) == ["one_part"]


def test_a_folder_in_a_project(folder, tmp_path):
    table, spec, project = read_table(source_of(folder)), Spec(Inputs(source_of(folder))), tmp_path / "p.regscope"
    save_project(spec, [table.version.digest()], project)
    assert open_unchanged(project).inputs.main.path == folder
    assert (load_project(project).altered(), table.version.is_stale()) == ([], False)
    with pytest.raises(InputError, match="is a source"):
        check_target(folder / "k=a/part-9.parquet", [folder])
    (folder / "k=a").rename(folder / "k=aa")
    assert (load_project(project).altered(), table.version.is_stale()) == (["out"], True)


@pytest.mark.parametrize("kind", ["csv", "bare", "json"])
def test_parts_of_text(tmp_path, kind):
    for number in range(3):
        text = (
            BASE.to_json(orient="records", lines=True)
            if kind == "json"
            else BASE.to_csv(index=False, header=kind == "csv")
        )
        (tmp_path / f"part-{number}").write_text(text.strip())
    assert next(iter(read_table(source_of(tmp_path)).cells.values())).values().tolist() == [1, 2, 3, 4] * 3


def test_folders_that_are_not_one_table(folder, tmp_path):
    BASE.to_parquet(tmp_path / "train.parquet")
    BASE.to_parquet(tmp_path / "test.parquet")
    assert codes(read_table(source_of(tmp_path / "test.parquet"))) == []
    with pytest.raises(InputError, match="is a folder"):
        read_table(source_of(tmp_path))
    BASE[["pred"]].to_parquet(folder / "k=a/part-2.parquet")
    with pytest.raises(InputError, match="has other columns"):
        read_table(source_of(folder))
    (folder / "_delta_log").mkdir()
    with pytest.raises(InputError, match="Delta"):
        read_table(source_of(folder))


def test_the_runs_of_an_experiment_are_not_parts(tmp_path):
    for run in ("lr=0.1", "lr=0.2"):
        (tmp_path / run).mkdir()
        BASE.to_csv(tmp_path / run / "predictions.csv", index=False)
    assert codes(read_table(source_of(tmp_path / "lr=0.1/predictions.csv"))) == []


def test_long_views_of_one_text_are_kept_once(tmp_path):
    notes = ["x" * 3000, None] * 1000
    table = pa.table({"note": pa.array(notes, pa.string_view())})
    with pa.ipc.new_file(str(tmp_path / "in"), table.schema) as file:
        file.write_table(table, 700)
    text = read_table(source_of(tmp_path / "in")).cells["note"].text()
    assert text.nbytes < 100_000
    assert text.to_pylist() == [note or "" for note in notes]
