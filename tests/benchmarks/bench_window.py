"""The window on large files: drawing, panning, live changes, stalls, Cancel, memory and launch.

xvfb-run python tests/benchmarks/bench_window.py [drawing] [live] [features] [stalls] [large] [memory] [launch]
"""

import compileall
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from functools import partial
from pathlib import Path

import numpy as np
import psutil
import pyqtgraph as pg
from bench_score import WORKER, measure
from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication

import regscope
from regscope.charts.chart import Chart
from regscope.figures.density import with_bins
from regscope.figures.figure import Axis, Cloud, Figure, Viewport, span_of
from regscope.figures.theme import LIGHT
from regscope.window.app import application
from regscope.window.main_window import MainWindow
from regscope.window.pages.what_if import EVERY
from regscope.window.workspace import PAGES

MILLION = 1_000_000
SIZE = (640, 480)
# Each program ends as its window is first painted.
LAUNCH = """
import os
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QMainWindow
QMainWindow.paintEvent = lambda self, event: QTimer.singleShot(0, lambda: os._exit(0))
"""
BARE = LAUNCH + "app = QApplication([]); window = QMainWindow(); window.resize(1280, 720); window.show(); app.exec()"
OURS = LAUNCH + "from regscope.cli import program; program()"


def seconds(action):
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def wait(done):
    """Run the event loop until `done`. Gives its longest stall."""
    loop, timer, beats = QEventLoop(), QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer), [time.perf_counter()]

    def beat():
        beats.append(time.perf_counter())
        if len(beats) > 2 and done():
            loop.quit()

    timer.timeout.connect(beat)
    timer.start()
    loop.exec()
    timer.stop()
    return float(np.diff(beats).max())


def paint_what_is_due():
    """A change reaches the screen in steps: the layout, the scene's update, and the paint that this asks for."""
    for _ in range(3):
        QApplication.processEvents()


def until_current(window, action):
    """Seconds from the action until the view is painted, and the longest stall on the way."""
    started = time.perf_counter()
    stall = max(seconds(action), wait(window.is_settled))
    stall = max(stall, seconds(paint_what_is_due))
    return time.perf_counter() - started, stall


def data_file(folder, rows, shape="plain"):
    own = Path(folder, f"{shape} {rows}")
    if not own.exists():
        own.mkdir()
        measure(own, WORKER.absolute(), "write", shape, own, rows / MILLION)
    return own / "a.csv"


def shown(widget):
    widget.resize(*SIZE)
    widget.show()
    wait(widget.windowHandle().isExposed)
    return widget


def plain_scatter(plot, x, y):
    plot.addItem(pg.ScatterPlotItem(x, y, size=4, pen=None))
    plot.autoRange()
    plot.grab()


def frame_seconds(sides, x, y):
    """For each widget and its way of looking at a range, the median over a pan and a zoom. They take turns."""
    width, turns = x[1] - x[0], []
    for step in range(60):
        span = (x[0] + width * step / 600, x[1] + width * step / 600 * (1 if step % 2 else -1))
        turns.append([seconds(lambda w=widget, f=look, s=span: (f(s, y), w.grab())) for widget, look in sides])
    return map(statistics.median, zip(*turns, strict=True))


def drawing(window, folder):
    x, noise = np.random.default_rng(0).lognormal(0, (0.5, 0.1), (MILLION, 2)).T.copy()
    y, chart, plot = x * noise, shown(Chart()), shown(pg.PlotWidget())

    def ours():
        figure = Figure("", Axis("", span_of(x)), Axis("", span_of(y)), [Cloud(x, y, np.arange(MILLION), 0)])
        chart.show_figure(with_bins([figure])[0], LIGHT)
        chart.grab()

    own, theirs = seconds(ours), seconds(lambda: plain_scatter(plot, x, y))
    print(f"first drawing of a million points: {theirs / own:.0f} times faster ({own:.3f} s, {theirs:.2f} s)")
    chart.close()
    plot.hide()


def live(window, folder):
    """The machine's speed drifts, so each change is set against the opening that came just before it."""
    path, workspace, session = data_file(folder, MILLION), window.workspace, window.session
    random, turns = np.random.default_rng(0), defaultdict(list)

    def timed(name, action):
        turns[name].append((until_current(window, action)[0], first))

    def exclude(row):
        session.edit(exclusions=session.without_rows(np.array([row]), ""))

    for _ in range(9):
        session.close_review()
        first = until_current(window, lambda: window.opening.open_path(path, {"factor": 3}))[0]
        sample = session.result.cohort.scored[session.focus]
        for row in random.choice(sample.actuals.rows, 3):
            timed("excluding a row", partial(exclude, row))
        timed("excluding the worst row", partial(exclude, sample.actuals.rows[sample.absolute_errors().argmax()]))
        until_current(window, lambda: workspace.show_page("What if"))
        size, share = workspace.page.controls.size_slider, workspace.page.controls.share_slider
        for _ in range(3):
            timed("moving the size", partial(size.setValue, size.value() + 1))
        for place, every in enumerate(EVERY):
            timed(f"moving the share {'up to' if every >= 10 else 'beyond'} a tenth", partial(share.setValue, place))
    for name, pairs in turns.items():
        ratio, (own, whole) = statistics.median(own / whole for own, whole in pairs), np.median(pairs, axis=0)
        print(f"{name} at a million rows: {ratio:.2f} of the first computation ({own:.3f} s, {whole:.2f} s)")


def features(window, folder):
    """Each page's first showing, and a change of scope, at a usual size and at ten times that."""
    workspace, session, times = window.workspace, window.session, defaultdict(list)
    for rows in (MILLION // 10, MILLION):
        for shape, options, steps in (
            (
                "claims",
                {"target": "cost"},
                {
                    "a filter": lambda: session.edit(scope={"where": ("age>=30",)}),
                    "another filter": lambda: session.edit(scope={"where": ("region!=a",)}),
                    "another part": lambda: session.edit(scope={"part": "train"}),
                    "another target": lambda: session.edit(scope={"target": "days"}),
                    **{page: partial(workspace.show_page, page) for page in ("Breakdown", "Calibration")},
                },
            ),
            (
                "backtest",
                {},
                {
                    "a filter": lambda: session.edit(scope={"where": ("store!=S0",)}),
                    "Over time": partial(workspace.show_page, "Over time"),
                    "the next series": lambda: workspace.page.series.step(1),
                    "totals": lambda: session.edit(sum_to=("store", "week")),
                    "Ranges": partial(workspace.show_page, "Ranges"),
                },
            ),
        ):
            session.close_review()
            opening = partial(window.opening.open_path, data_file(folder, rows, shape), options)
            for name, action in {"opening": opening, **steps}.items():
                times[shape, name].append(until_current(window, action))
    for (shape, name), ((small, _), (large, stall)) in times.items():
        share = large / times[shape, "opening"][1][0]
        figures = (
            f"{large:.2f} s, {share:.2f} of opening, {large / small:.1f} times a tenth, stall {stall * 1000:.0f} ms"
        )
        print(f"{shape} of a million rows, {name}: {figures}")


def stalls(window, folder):
    workspace, session, longest = window.workspace, window.session, defaultdict(list)
    header = workspace.rows.table.horizontalHeader()

    def timed(name, action):
        longest[name].append(until_current(window, action))

    for shape, options in (("plain", {}), ("day-first times", {}), ("claims", {"target": "cost"}), ("backtest", {})):
        session.close_review()
        timed(
            "Loading and computing", partial(window.opening.open_path, data_file(folder, 10 * MILLION, shape), options)
        )
        for name in (name for name, page in reversed(PAGES.items()) if page.applies(session.result)):
            timed("Turning to a page", partial(workspace.show_page, name))
            if longest["Turning to a page"][-1][1] > 0.1:
                print(f"{name} stalls the window for {longest['Turning to a page'][-1][1] * 1000:.0f} ms on {shape}")
        timed("Showing the row table", workspace.toggle_rows)
        timed("Sorting it", lambda: header.setSortIndicator(4, Qt.SortOrder.DescendingOrder))
        timed("Selecting a tenth of the rows", lambda: session.select(session.result.dataset.rows[::10].copy()))
        until_current(window, lambda: (session.select(None), workspace.toggle_rows()))
        timed("Changing the filter", lambda: session.edit(scope={"where": ("actual>=100",)}))
        timed(
            "Excluding a row",
            lambda: session.edit(exclusions=session.without_rows(session.result.dataset.rows[:1], "")),
        )
    for name, pairs in longest.items():
        took, stall = np.transpose(pairs)
        print(f"| {name} | {took.min():.1f} to {took.max():.1f} s | {stall.max() * 1000:.0f} ms |")


def large(window, folder):
    path, workspace, session = data_file(folder, 10 * MILLION), window.workspace, window.session
    session.close_review()
    until_current(window, lambda: window.opening.open_path(path, {"factor": 3}))
    figure = workspace.page.scatter.canvas.figure
    cloud, chart, plot = figure.clouds[0], shown(Chart(window.worker.submit)), shown(pg.PlotWidget())
    chart.show_figure(figure, LIGHT)
    plain_scatter(plot, cloud.x[:10_000], cloud.y[:10_000])
    sides = [
        (chart.canvas, lambda x, y: chart.canvas.look_at(Viewport(x, y))),
        (plot, lambda x, y: plot.setRange(xRange=x, yRange=y, padding=0)),
    ]
    own, theirs = frame_seconds(sides, figure.x.span, figure.y.span)
    print(
        f"a pan or zoom frame: {own / theirs:.2f} of 10,000 plain points ({own * 1000:.1f} ms, {theirs * 1000:.1f} ms)"
    )
    chart.canvas.settling.stop()
    chart.close()
    plot.hide()

    delays = []
    for after in np.arange(0.2, 4, 0.3):
        session.close_review()
        window.opening.open_path(path, {"factor": 3})
        moment = time.perf_counter() + after
        wait(lambda moment=moment: time.perf_counter() > moment)
        if session.is_computing:
            delays.append(seconds(lambda: (window.cancel(), wait(lambda: "review" not in window.worker._threads))))
    print(f"Cancel, at {len(delays)} moments: the work has stopped after at most {max(delays):.2f} s")


def memory(window, folder):
    path, sizes = data_file(folder, 200_000), []
    for _ in range(50):
        until_current(window, lambda: window.opening.open_path(path))
        until_current(window, window.session.close_review)
        sizes.append(psutil.Process().memory_info().rss / 2**20)
    early, late = statistics.median(sizes[5:15]), statistics.median(sizes[-10:])
    print(f"memory after 50 files: {late / early:.2f} of that after 10 ({late:.0f} MB, {early:.0f} MB)")


def launch(window, folder):
    turns = [
        [seconds(lambda code=code: subprocess.run([sys.executable, "-c", code], check=True)) for code in (OURS, BARE)]
        for _ in range(21)
    ]
    own, bare = map(statistics.median, zip(*turns, strict=True))
    print(f"launch to the empty window: {own / bare:.2f} of a bare window ({own:.3f} s, {bare:.3f} s)")


def main():
    compileall.compile_dir(Path(regscope.__file__).parent, quiet=2)
    benchmarks = {work.__name__: work for work in (launch, memory, live, features, stalls, large, drawing)}
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(XDG_CONFIG_HOME=folder, XDG_DATA_HOME=folder)
        app = application()
        window = MainWindow()
        window.opening._may_leave = lambda: True
        window.resize(1280, 720)
        window.show()
        until_current(window, window.warm_up)
        for name in sys.argv[1:] or benchmarks:
            benchmarks[name](window, folder)
            window.session.close_review()
        window.worker.close()
        app.quit()


if __name__ == "__main__":
    main()
