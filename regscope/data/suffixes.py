"""The endings of the files that RegScope looks for in a folder or a dialog. A file's content decides how it is read."""

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
SUFFIXES: tuple[str, ...] = (
    *(".csv", ".tsv", ".tab", ".txt", ".dat", ".out", ".psv", ".gz"),
    *(".xlsx", ".xlsm", ".xls", ".ods"),
    *(".parquet", ".pq", ".feather", ".arrow", ".arrows", ".ipc"),
    *(".npy", ".npz", ".dta", ".sas7bdat"),
    *JSON_SUFFIXES,
)
