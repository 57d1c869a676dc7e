"""One small table in every format that RegScope reads, except SAS, which pandas cannot write."""

import gzip
from pathlib import Path

import numpy as np
import pandas as pd
import xlwt

from bundle.table import COLUMNS, as_csv


def write_all(folder: Path) -> None:
    frame = pd.DataFrame(COLUMNS)
    folder.mkdir(parents=True)
    (folder / "plain.csv").write_text(as_csv(), encoding="utf-8")
    (folder / "packed.csv.gz").write_bytes(gzip.compress(as_csv().encode()))
    frame.to_csv(folder / "windows, größe.csv", sep=";", decimal=",", encoding="cp1252", index=False)
    frame.to_csv(folder / "utf-16.tsv", sep="\t", encoding="utf-16", index=False)
    frame.to_json(folder / "records.json", orient="records")
    frame.to_json(folder / "lines.jsonl", orient="records", lines=True)
    frame.to_excel(folder / "workbook.xlsx", engine="xlsxwriter", index=False)
    frame.to_excel(folder / "workbook.ods", index=False)
    _write_xls(folder / "workbook.xls")
    # Dates with a zone need the time zone database, which Windows lacks.
    dated = frame.assign(seen=pd.date_range("2024-01-01", periods=len(frame), tz="Europe/Paris"))
    dated.to_parquet(folder / "snappy.parquet")
    frame.to_parquet(folder / "zstd.parquet", compression="zstd")
    dated.to_feather(folder / "columns.feather")
    np.save(folder / "records.npy", frame.to_records(index=False, column_dtypes={"région": "U4"}))
    np.savez_compressed(folder / "arrays.npz", allow_pickle=False, **COLUMNS)
    frame.astype({"région": "category"}).to_stata(folder / "labelled.dta", write_index=False, version=118)


def _write_xls(path: Path) -> None:
    book = xlwt.Workbook()
    sheet = book.add_sheet("Sheet1")
    for column, (name, values) in enumerate(COLUMNS.items()):
        for row, value in enumerate([name, *values]):
            sheet.write(row, column, value)
    book.save(str(path))
