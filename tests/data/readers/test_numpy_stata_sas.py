"""NumPy, Stata and SAS files."""

import random
import struct
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import mean_absolute_error

import regscope
from regscope.data import limits
from regscope.data.readers.load import preview, read_table
from regscope.data.source import Reading, Source

CHANCE = np.random.default_rng(0)
Y = CHANCE.normal(10, 3, 60)
P = Y + CHANCE.normal(size=60)
MAE = pytest.approx(mean_absolute_error(Y, P))
SAS_MAGIC = bytes(12) + bytes.fromhex("c2ea8160b31411cfbd92080009c7318c181f1011")
SAS_UTF8, SAS_CYRILLIC = 20, 61


def write_sas(path, columns, formats=None, encoding=SAS_UTF8, deleted=0):
    """A 32-bit data set of one page. Each cell is a number, or up to 8 bytes of text."""
    size, rows = 4096, list(zip(*columns.values(), strict=True))
    header = bytearray(SAS_MAGIC.ljust(1024, b"\0"))
    header[37], header[70] = 1, encoding
    struct.pack_into("<3I", header, 196, len(header), size, 1)
    texts, names, kinds, shown = bytes(28), b"", b"", []
    for place, (name, cells) in enumerate(columns.items()):
        form = (formats or {}).get(name, "")
        names += struct.pack("<4H", 0, len(texts), len(name), 0)
        kinds += struct.pack("<2I2xBx", 8 * place, 8, 2 if isinstance(cells[0], bytes) else 1)
        shown.append(b"\xfe\xfb\xff\xff" + struct.pack("<30x3H12x", 0, len(texts) + len(name), len(form)))
        texts += (name + form).encode()
    subheaders = [
        b"\xf7" * 4 + struct.pack("<16x5I20xI416x", 8 * len(columns), len(rows), deleted, 0, len(columns), len(rows)),
        b"\xf6" * 4 + struct.pack("<I4x", len(columns)),
        b"\xfd\xff\xff\xff" + struct.pack("<H", len(texts)) + texts[2:],
        b"\xff" * 4 + bytes(8) + names + bytes(8),
        b"\xfc\xff\xff\xff" + bytes(8) + kinds + bytes(8),
        *shown,
    ]
    start, end = struct.pack("<16x3H2x", 512, len(subheaders) + len(rows), len(subheaders)), b""
    for subheader in subheaders:
        end = subheader + end
        start += struct.pack("<2I4x", size - len(end), len(subheader))
    start += bytes(len(start) % 8)
    start += b"".join(c.ljust(8) if isinstance(c, bytes) else struct.pack("<d", c) for row in rows for c in row)
    path.write_bytes(header + start.ljust(size - len(end), b"\0") + end)


FRAME = pd.DataFrame({"y_true": Y, "y_pred": P})
WRITERS = {
    "in.npy": lambda path: np.save(path, FRAME.to_records(index=False)),
    "in.npz": lambda path: np.savez(path, y_true=Y, y_pred=P[:, None]),
    "packed.npz": lambda path: np.savez_compressed(path, y_true=Y.astype(">f8"), y_pred=P[None, :]),
    "old.dta": lambda path: FRAME.to_stata(path, write_index=False, version=114),
    "new.dta": lambda path: FRAME.to_stata(path, write_index=False, version=118, byteorder="big"),
    "in.sas7bdat": lambda path: write_sas(path, {"y_true": Y, "y_pred": P}),
}


@pytest.fixture(params=WRITERS)
def path(request, tmp_path):
    WRITERS[request.param](tmp_path / request.param)
    return tmp_path / request.param


def maes(*data, **options):
    return regscope.review(*data, **options).to_frame()["mae"].to_dict()


def cells_of(path, **reading):
    shown = preview(Source.of_file(path, Reading(**reading)))
    return dict(zip(shown.columns, zip(*shown.cells, strict=True), strict=True))


@pytest.mark.parametrize("suffix", [".csv", ".gz"])
def test_the_content_decides_the_format(path, suffix):
    path = path.rename(path.with_suffix(suffix))
    assert maes(path) == {"y_pred": MAE}
    shown = preview(Source.of_file(path), limit=2)
    assert (shown.columns, shown.rows, float(shown.cells[1][0])) == (("y_true", "y_pred"), (1, 2), Y[1])


@pytest.mark.parametrize("share", [0.1, 0.5, 0.9])
def test_a_file_cut_short_is_refused(path, share):
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    with pytest.raises(regscope.InputError, match="damaged or cut short"):
        read_table(Source.of_file(path))


@pytest.mark.filterwarnings("ignore")  # the libraries remark on garbled headers
def test_a_garbled_file_gives_no_traceback(path):
    whole, chance, read = path.read_bytes(), random.Random(1), 0
    for count in range(40):
        garbled = bytearray(whole)
        for _ in range(count**2):
            garbled[chance.randrange(len(whole))] = chance.randrange(256)
        path.write_bytes(garbled)
        with suppress(regscope.InputError):
            read += bool(read_table(Source.of_file(path)))
    assert 0 < read < 40


@pytest.mark.parametrize(("limit", "message"), [("MAX_ROWS", "about 60 rows"), ("MAX_COLUMNS", "has 2 columns")])
def test_a_file_past_a_limit_is_refused(path, monkeypatch, limit, message):
    monkeypatch.setattr(limits, limit, 1)
    with pytest.raises(regscope.InputError, match=message):
        read_table(Source.of_file(path))


def test_the_header_alone_refuses_a_large_array(tmp_path):
    with (tmp_path / "y.npy").open("wb") as file:
        np.lib.format.write_array_header_1_0(file, {"descr": "<f8", "fortran_order": False, "shape": (10**9,)})
    with pytest.raises(regscope.InputError, match="1,000,000,000 rows"):
        regscope.review(tmp_path / "y.npy")


@pytest.mark.parametrize(("model", "truth"), [("pred", "y"), ("gbm", "labels"), ("out", "y_test")])
def test_a_lone_array_is_named_after_its_file(tmp_path, model, truth):
    np.save(tmp_path / model, P[:, None])
    np.savez(tmp_path / truth, Y)
    assert maes(tmp_path / f"{model}.npy", truth=tmp_path / f"{truth}.npz", by_position=True) == {model: MAE}


def test_the_columns_of_a_matrix(tmp_path):
    np.save(tmp_path / "run", np.asfortranarray(np.column_stack([Y, P])))
    assert maes(tmp_path / "run.npy", actual="run_0", predicted="run_1") == {"run_1": MAE}


def test_an_archive_with_more_than_the_table(tmp_path):
    training = {"X_train": np.ones((200, 2)), "y_train": np.ones(200), "pred_train": np.ones(200)}
    np.savez(tmp_path / "run", **training, y_test=Y, y_pred=P, X=np.ones((60, 2)), alpha=0.1, settings={"depth": 3})
    table = read_table(Source.of_file(tmp_path / "run.npz"))
    assert list(table.cells) == ["y_test", "y_pred", "X_0", "X_1"]
    assert table.findings[0].text.endswith("X_train (200 × 2), y_train (200) and pred_train (200).")


def test_text_and_dates_in_arrays(tmp_path):
    np.savez(tmp_path / "in", town=np.array(["Köln".encode(), b"007"]), day=np.array(["2024-01-31", "NaT"], "M8[D]"))
    assert cells_of(tmp_path / "in.npz") == {"town": ("Köln", "007"), "day": ("2024-01-31", "")}


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"y_true": Y.astype(object), "y_pred": P}, "Python objects in y_true"),
        ({"results": {"y": Y}}, "Python objects in results"),
        ({"y_true": Y, "y_pred": P[1:]}, r"y_true \(60\) and y_pred \(59\)"),
        ({"y_pred": np.ones((3, 4, 5))}, r"only y_pred \(3 × 4 × 5\)"),
        ({"y_true": [], "y_pred": []}, "no data rows"),
    ],
)
def test_arrays_that_make_no_table(tmp_path, arrays, message):
    np.savez(tmp_path / "in", **arrays)
    with pytest.raises(regscope.InputError, match=message):
        regscope.review(tmp_path / "in.npz")


def test_stata_labels_gaps_and_dates(tmp_path):
    months = pd.to_datetime(["2024-01-01", None, "2024-03-01"])
    frame = pd.DataFrame({"region": [1, 2, np.nan], "age": np.int8([30, 99, 77]), "month": months})
    labels = {"region": {1: "Nord", 2: "Süd", 3: "Süd"}, "age": {99: "99 or more"}}
    path = tmp_path / "in.dta"
    frame.to_stata(path, write_index=False, value_labels=labels, convert_dates={"month": "tm"}, version=118)
    path.write_bytes(path.read_bytes().replace(b"\xe0\x7f\x4d", b"\xe0\x7f\x66"))  # 77 becomes .a
    assert cells_of(path) == {
        "region": ("Nord", "Süd", ""),
        "age": ("30", "99", ""),
        "month": ("2024-01-01", "", "2024-03-01"),
    }


@pytest.mark.parametrize(
    ("actual", "model", "offset", "options"),
    [
        ("health", "yhat", 0.25, {}),
        ("health", "pred_health", 9, {}),
        ("observed", "yhat", 9, {}),
        ("health", "yhat", 9, {"actual": "health"}),
    ],
)
def test_a_labelled_actual_stays_a_number(tmp_path, actual, model, offset, options):
    rating = np.arange(60) % 3 + 1
    frame = pd.DataFrame({actual: rating, "age": Y + 30, "sex": np.arange(60) % 2, model: rating + offset})
    labels = {actual: {1: "Poor", 2: "Fair", 3: "Good"}, "sex": {0: "Male", 1: "Female"}}
    frame.to_stata(tmp_path / "in.dta", write_index=False, value_labels=labels)
    assert maes(tmp_path / "in.dta", where="sex=Female", **options) == {model: offset}


def test_sas_text_gaps_and_dates(tmp_path):
    columns = {"town": ["Омск".encode("cp1251"), b""], "day": [23406, np.nan], "seen": [90, 0]}
    formats, path = {"day": "DATE", "seen": "DATETIME"}, tmp_path / "in.sas7bdat"
    expected = {"town": ("Омск", ""), "day": ("2024-01-31", ""), "seen": ("1960-01-01 00:01:30", "1960-01-01")}
    write_sas(path, columns, formats, SAS_CYRILLIC)
    assert cells_of(path) == expected
    write_sas(path, columns, formats, SAS_UTF8)
    assert cells_of(path, encoding="cp1251") == expected
    with pytest.raises(regscope.InputError, match=r"not utf-8 text.*--encoding"):
        regscope.review(path)
    with pytest.raises(regscope.InputError, match="not a known encoding"):
        regscope.review(path, encoding="russian")


def test_sas_rows_deleted_in_place_are_never_scored(tmp_path):
    write_sas(tmp_path / "in.sas7bdat", {"y_true": Y, "y_pred": P}, deleted=1)
    with pytest.raises(regscope.InputError, match="rows that were deleted"):
        regscope.review(tmp_path / "in.sas7bdat")
