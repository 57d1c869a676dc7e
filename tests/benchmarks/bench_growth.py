"""Ways to open and compare data, through each door, at a usual size and at ten times that.

xvfb-run python tests/benchmarks/bench_growth.py [JOB]...

Each is a whole process. The window's runs until the page has painted.
"""

import os
import sys
import tempfile
import timeit
from pathlib import Path

from bench_score import measure


def plan(items, months, seed=5):
    import numpy as np
    import pandas as pd

    random = np.random.default_rng(seed)
    item, month = np.indices((items, months)).reshape(2, -1)
    level = random.lognormal(4, 1, items)[item]
    columns = {"sku": np.char.add("K", item.astype(str)), "family": np.array(list("ABCDEFGH"))[item % 8]}
    columns["month"] = (np.datetime64("2023-01") + month).astype("datetime64[D]").astype(str)
    numbers = {
        "actual": level * random.gamma(25, 0.04, len(item)),
        "forecast": level * random.gamma(99, 0.01, len(item)),
    }
    return pd.DataFrame(columns | numbers).round(1)


def write(job, scale):
    import numpy as np
    import pandas as pd

    random, frame = np.random.default_rng(6), plan(300 * scale, 36)
    if job == "36 monthly workbooks":
        Path("a").mkdir()
        for month, rows in frame.groupby("month"):
            rows.to_excel(f"a/{month}.xlsx", index=False, engine="xlsxwriter")
    elif job == "A lookup":
        frame[["sku", "family"]].drop_duplicates().assign(unit_price=2.5).to_csv("b.csv", index=False)
        frame = frame.drop(columns="family")
    elif job == "A baseline":
        frame[frame.month < "2025-10"].to_csv("b.csv", index=False)
    elif job in ("1,000 draws", "The verdict among 100 models"):
        rows, count, name = (500, 1000, "sample_") if "draws" in job else (2000, 100, "model_")
        truth = random.normal(100, 20, rows * scale)
        frame = pd.DataFrame(truth[:, None] + random.normal(0, 5, (len(truth), count))).add_prefix(name)
        frame = frame.assign(actual=truth + random.normal(0, 5, len(truth))).round(2)
    elif job == "50 side-by-side targets":
        truth = random.normal(50, 9, (30, 50 * scale))
        ends = {"true": truth, "pred": truth + random.normal(0, 2, truth.shape)}
        frame = pd.concat([pd.DataFrame(v).add_prefix("t").add_suffix(f"_{end}") for end, v in ends.items()], axis=1)
    elif job == "10,000 series":
        frame = plan(10_000 * scale, 6)
    frame.to_csv("a.csv", index=False)


# Each job's source, options, and the page that shows it.
JOBS = {
    "36 monthly workbooks": ("a", {"latest": 1}, "Changes"),
    "A lookup": ("a.csv", {"lookup": "b.csv", "by": "family"}, "Breakdown"),
    "Formulas": ("a.csv", {"derive": "blend=mean(forecast, forecast*1.1)", "predicted": "blend"}, ""),
    "1,000 draws": ("a.csv", {}, "Ranges"),
    "The verdict among 100 models": ("a.csv", {}, "Compare"),
    "A two-way Breakdown": ("a.csv", {"by": "sku", "across": "month"}, "Breakdown"),
    "A baseline": ("a.csv", {"baseline": "b.csv"}, "Changes"),
    "50 side-by-side targets": ("a.csv", {"actual": "t0_true"}, "Compare"),
    "10,000 series": ("a.csv", {}, "Breakdown"),
}


def doors(job, folder):
    source, options, page = JOBS[job]
    flags = [f"--{name}={value}" for name, value in options.items()]
    private = {f"XDG_{kind}_HOME": str(folder) for kind in ("CONFIG", "DATA", "STATE")}
    os.environ.update(private, REGSCOPE_SMOKE_TEST="shot.png", REGSCOPE_SMOKE_PAGES=page)
    return [
        measure(folder, "-m", "regscope", "score", source, *flags),
        measure(folder, "-c", f"import regscope; regscope.review({source!r}, **{options!r}).to_dict()"),
        measure(folder, "-m", "regscope", source, *flags),
        measure(folder, "-m", "regscope", "report", source, *flags, "-o", "out.xlsx"),
    ]


def frame_of_scores():
    """Against the six metrics of scikit-learn, in a running Python."""
    import pandas as pd
    from sklearn import metrics

    import regscope

    rows = plan(10_000, 1)
    frame = pd.DataFrame({"actual": rows.actual, **{f"pred_{at}": rows.forecast + at for at in range(3)}})
    names = "mean_absolute_error mean_squared_error root_mean_squared_error median_absolute_error"
    functions = [getattr(metrics, name) for name in (*names.split(), "root_mean_squared_log_error", "r2_score")]

    def notebook():
        return pd.DataFrame(
            {model: [each(frame.actual, frame[model]) for each in functions] for model in frame.columns[1:]}
        )

    ours, theirs = (
        min(timeit.repeat(work, number=5)) for work in (lambda: regscope.review(frame).to_frame(), notebook)
    )
    print(f"review(frame).to_frame() on 10,000 rows takes {ours / theirs:.2f} of the time of six metrics.")


def main():
    print("| Job | Command line | Python | Window | Workbook | Most growth in time | In memory |\n" + "|---" * 7 + "|")
    for job in sys.argv[1:] or JOBS:
        runs = []
        for scale in (1, 10):
            with tempfile.TemporaryDirectory() as folder:
                measure(folder, Path(__file__).absolute(), "write", job, scale)
                runs.append(doors(job, folder))
        pairs = list(zip(*runs, strict=True))
        times = " | ".join(f"{small[0]:.1f}, {large[0]:.1f} s" for small, large in pairs)
        growth = " | ".join(f"{max(large[at] / small[at] for small, large in pairs):.1f}" for at in (0, 1))
        print(f"| {job} | {times} | {growth} |", flush=True)
    frame_of_scores()


if __name__ == "__main__":
    write(sys.argv[2], int(sys.argv[3])) if sys.argv[1:2] == ["write"] else main()
