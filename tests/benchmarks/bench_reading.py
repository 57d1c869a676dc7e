"""Reading a clean CSV file, against pandas.read_csv in the same run.

python tests/benchmarks/bench_reading.py [ROWS]...
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

REPEATS = 3

# Each side runs in a process of its own, so that the peak memory is its own too.
MEASURE = """
import json, resource, sys, time
started = time.perf_counter()
{imports}
imported, spent = time.perf_counter(), time.process_time()
{work}
ended, spent = time.perf_counter(), time.process_time() - spent
print(json.dumps([ended - imported, spent, ended - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss]))
"""
IMPORTS = """
from regscope.data.assemble import whole_dataset
from regscope.data.plan import Choices
from regscope.data.readers.files import read_files
from regscope.data.source import Inputs, Source
"""
READ = """
source = Source.of_file(sys.argv[1])
files = read_files(source)
assert files.tables[0].count == int(sys.argv[2])
"""
ALIGN = """
dataset = whole_dataset([files], Choices(Inputs(source)))
assert len(dataset.predictions) == 3 and len(dataset.actual) == int(sys.argv[2])
"""
SIDES = {
    "pandas.read_csv": MEASURE.format(imports="import pandas", work="pandas.read_csv(sys.argv[1])"),
    # The parser that RegScope uses, with nothing around it.
    "Arrow alone": MEASURE.format(imports="import pyarrow.csv", work="pyarrow.csv.read_csv(sys.argv[1])"),
    "read_table": MEASURE.format(imports=IMPORTS, work=READ),
    "with align": MEASURE.format(imports=IMPORTS, work=READ + ALIGN),
}
WRITE = """
import sys
import numpy as np, pyarrow as pa, pyarrow.compute as pc, pyarrow.csv
rows, random = int(sys.argv[2]), np.random.default_rng(0)
ids, actual = pa.array(np.arange(rows)), random.lognormal(3, 1, rows)
if sys.argv[3] == "text":
    ids = pc.binary_join_element_wise("row-", ids.cast(pa.string()), "")
models = {name: actual * random.lognormal(0, 0.1, rows) for name in ("linear", "forest", "boosted")}
table = pa.table({"id": ids, "actual": actual, **models})
pyarrow.csv.write_csv(table, sys.argv[1], pyarrow.csv.WriteOptions(quoting_style="none"))
"""


def run(script, *arguments):
    command = [sys.executable, "-c", script, *map(str, arguments)]
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def main():
    print("Ratios to pandas.read_csv. On a busy machine, trust CPU time over wall time.")
    print(f"{'rows':>12} {'id':>8} {'':<16} {'wall':>6} {'CPU':>6} {'with imports':>13} {'memory':>7} {'seconds':>8}")
    for rows in [int(argument) for argument in sys.argv[1:]] or [1_000_000, 10_000_000]:
        for ids in ("integer", "text"):
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder, "predictions.csv")
                run(WRITE, path, rows, ids)
                turns = [[json.loads(run(side, path, rows)) for side in SIDES.values()] for _ in range(REPEATS)]
            best = [[min(figures) for figures in zip(*side, strict=True)] for side in zip(*turns, strict=True)]
            for name, figures in zip(SIDES, best, strict=True):
                wall, cpu, whole, memory = (own / other for own, other in zip(figures, best[0], strict=True))
                ratios = f"{wall:>6.2f} {cpu:>6.2f} {whole:>13.2f} {memory:>7.2f}"
                print(f"{rows:>12,} {ids:>8} {name:<16} {ratios} {figures[0]:>8.2f}")


if __name__ == "__main__":
    main()
