"""Files that take the block-by-block path, and files past the limits."""

import gzip
import subprocess
import sys
import zipfile

import numpy as np
import pytest
import xlsxwriter
import xlwt

from regscope.base.errors import InputError
from regscope.base.progress import Cancelled, Job
from regscope.data import limits
from regscope.data.readers.load import preview, read_table
from tests.data.reviewing import dataset_of, ledger, source_of

ROWS = 120_000
VALUES = np.random.default_rng(0).lognormal(0, 8, (ROWS, 2))
LINES = [f"r{row},{y!r},{p!r}\n" for row, (y, p) in enumerate(VALUES.tolist())]

CAPPED = """
import resource, sys
from regscope.data.readers.load import read_table
from regscope.data.source import Source
from regscope.base.errors import InputError
resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31))
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
for name in sys.argv[1:]:
    try:
        read_table(Source.of_file(name))
    except InputError as error:
        print(error)
"""


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "in.csv"
    path.write_text("id,y,p\n" + "".join(LINES))
    return path


@pytest.mark.skipif(sys.platform != "linux", reason="The cap is Linux's.")
def test_a_far_cell_in_an_xls_file_is_refused_under_a_cap(tmp_path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Scores")
    for row, column in ((0, 0), (1, 1), (65_535, 255)):
        sheet.write(row, column, 1)
    book.save(tmp_path / "far.xls")
    command = [sys.executable, "-c", CAPPED.replace("2**31", "2**30"), tmp_path / "far.xls"]
    assert "65,536 rows and 256 columns" in subprocess.run(command, capture_output=True, text=True, check=True).stdout


def test_floats_read_back_exactly_and_text_waits(path):
    dataset = dataset_of(path)
    assert np.array_equal(np.column_stack([dataset.actual, dataset.predictions["p"]]), VALUES)
    assert not dataset.catalog.tables[0].cells["id"].has_text
    dataset.load_text()
    assert dataset.cells("id", np.array([60_000])) == ["r60000"]
    assert len(preview(source_of(path)).rows) == 50


def test_faults_deep_in_a_file(path):
    faults = ["\n", "café,1,oops\n", "a,1,200,3\n", "b,NaN,2\n", 'c,"(1,200.5)",2\n']
    lines = ["id,y,p\n", *LINES[:60_000], *faults, *LINES[60_000:], "Total,1,2\n"]
    path.write_text("".join(lines), encoding="cp1252")
    dataset = dataset_of(path)
    assert sorted(ledger(dataset).values()) == [[60_003], [60_004], [60_005], [len(lines)]]
    assert (dataset.actual[60_000], dataset.rows[60_000], dataset.read) == (-1200.5, 60_006, ROWS + 5)


def test_the_last_row_may_settle_the_decimal_mark(path):
    path.write_text("y;p\n" + "1.250;1.190\n" * 400_000 + "0,5;1\n")
    assert dataset_of(path).actual[0] == 1250


def test_an_id_that_repeats_far_apart_is_a_cluster(path):
    path.write_text("id,y,p\n" + "".join(LINES[:60_000] * 2))
    assert dataset_of(path).clusters.max() == 59_999


def test_text_is_never_taken_from_a_changed_file(path):
    dataset = dataset_of(path)
    path.write_text("id,y,p\n" + "".join(LINES[1:]))
    with pytest.raises(InputError, match="has changed"):
        dataset.labels("id")


def test_reading_can_be_cancelled(path):
    shares = []

    def listen(activity, share):
        shares.append(share)
        if share:
            job.cancel()

    job = Job(listen)
    with job.running(), pytest.raises(Cancelled):
        read_table(source_of(path))
    assert 0 < shares[-1] < 0.5


def test_too_many_columns_or_models():
    def wide(count):
        return "y," + ",".join(f"pred{index}" for index in range(count)) + "\n" + "1," * count + "2\n"

    with pytest.raises(InputError, match="10,001 columns"):
        dataset_of(wide(limits.MAX_COLUMNS))
    with pytest.raises(InputError, match="101 models"):
        dataset_of(wide(limits.MAX_MODELS + 1))


@pytest.mark.skipif(sys.platform != "linux", reason="the caps are Linux's")
def test_small_files_that_would_expand_beyond_memory(tmp_path):
    contents = {
        "rows.csv.gz": (b"y,p\n", b"1,2\n"),
        "text.csv.gz": (b"y,p,note\n", b"1,2," + b"a" * 1019 + b"\n"),
        "line.csv.gz": (b"y,p\n1,", b"0"),
        "blank.csv.gz": (b"y,p\n1,2\n", b"\n"),
        "rows.jsonl.gz": (b"", b'{"y":1,"p":2.5}\n'),
    }
    for name, (start, unit) in contents.items():
        (tmp_path / name).write_bytes(gzip.compress(start) + gzip.compress(unit * (2**22 // len(unit))) * 2000)
    with xlsxwriter.Workbook(tmp_path / "corner.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write(0, 0, "y")
        sheet.write(1_000_000, 9000, 1)
    with zipfile.ZipFile(tmp_path / "packed.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", " ")
        archive.infolist()[0].file_size = 3_000_000_000
    names = [*contents, "corner.xlsx", "packed.xlsx"]
    run = subprocess.run([sys.executable, "-c", CAPPED, *names], cwd=tmp_path, capture_output=True, text=True)
    assert (run.returncode, run.stderr) == (0, "")
    causes = {"corner.xlsx": "no data rows"}  # its far cell is not read, which leaves only the header
    assert [
        name in line and causes.get(name, "too large") in line
        for name, line in zip(names, run.stdout.splitlines(), strict=True)
    ] == [True] * len(names)
