import threading

import numpy as np
import pytest

from regscope.analysis.outliers import flags
from regscope.base.progress import checkpoint
from regscope.data.readers.splitting import Splitter
from regscope.qt.log import log_path
from regscope.study import run as running
from regscope.window.widgets.plot import Plot
from tests.window.driver import LEFT, ONE_ROW_DECIDES, csv_of


@pytest.fixture
def held(monkeypatch):
    """Reading slow.csv waits until `release` is set, whether or not it is cancelled meanwhile."""
    started, release, read = threading.Event(), threading.Event(), running.read_files

    def slow_read(source):
        table = read(source)
        if source.name == "slow.csv":
            started.set()
            release.wait(30)
        return table

    monkeypatch.setattr(running, "read_files", slow_read)
    started.release = release.set
    yield started
    release.set()


def start_slow(app, held):
    app.window.opening.open_path(app.write("actual,predicted\n1,2\n3,9\n", "slow.csv"))
    app.qtbot.waitUntil(held.is_set, timeout=30_000)


def test_only_the_latest_job_of_a_lane_is_delivered_and_on_the_gui_thread(app):
    worker, gate, delivered = app.window.worker, threading.Event(), []

    def deliver(value):
        delivered.append((value, threading.current_thread() is threading.main_thread()))

    worker.submit("lane", lambda: gate.wait(30) and "first", deliver)
    worker.submit("lane", lambda: "second", deliver)
    worker.submit("lane", lambda: "third", deliver)
    worker.submit("other", lambda: "beside", deliver)
    app.qtbot.waitUntil(lambda: bool(delivered))
    gate.set()
    app.settle()
    assert delivered == [("beside", True), ("third", True)]


def test_an_overtaken_file_never_shows(app, held):
    titles = []
    app.session.changed.connect(lambda: titles.append(app.window.windowTitle()))
    start_slow(app, held)
    app.window.opening.open_path(app.write(ONE_ROW_DECIDES))
    held.release()
    app.settle()
    assert set(titles) == {"data.csv - RegScope"}


def test_cancel_keeps_the_previous_result(app, held):
    app.open(ONE_ROW_DECIDES)
    start_slow(app, held)
    app.qtbot.waitUntil(app.window.activity.isVisible)
    app.qtbot.mouseClick(app.window.activity.cancel_button, LEFT)
    held.release()
    app.settle()
    assert app.result.models == ["a", "b"] and not app.message
    assert app.window.activity.isHidden()


def test_closing_in_the_middle_of_a_job_is_clean(app, held):
    start_slow(app, held)
    assert app.window.close()
    held.release()
    assert app.window.worker.close(patience=30)
    app.qtbot.wait(20)
    assert app.result is None


@pytest.mark.parametrize(
    ("error", "words"), [(MemoryError(), "not enough memory"), (KeyError("odd"), "fault of its own")]
)
def test_the_session_survives_a_fault(app, new_window, monkeypatch, caplog, error, words):
    def fail(*_, **__):
        raise error

    app.open(ONE_ROW_DECIDES)
    with monkeypatch.context() as patch:
        patch.setattr(running, "whole_dataset", fail)
        app.open(ONE_ROW_DECIDES, "other.csv")
    assert words in app.message
    assert ("KeyError" in caplog.text) == (str(log_path()) in app.message) == isinstance(error, KeyError)
    assert new_window.faults.pop() is error
    app.choose(app.workspace.main_metric, "MedAE")
    assert app.result.leader == "b"


def test_undo_works_while_the_change_is_still_being_computed(app):
    app.open(ONE_ROW_DECIDES)
    app.session.edit(metric="mae")
    app.settle()
    app.session.edit(metric="medae")
    app.session.step(-1)
    app.settle()
    assert app.result.metric.key == "mae"


def test_turning_the_page_does_not_read_a_loading_file_again(app, held):
    app.open(ONE_ROW_DECIDES)
    start_slow(app, held)
    held.clear()
    app.workspace.show_page("Compare")
    held.release()
    app.settle()
    assert app.result.models == ["predicted"] and not held.is_set()
    assert app.show("Compare").currentIndex() == 1


def test_a_segment_column_that_does_not_exist_is_named_and_can_be_replaced(app):
    app.open(ONE_ROW_DECIDES, by="region")
    page = app.show("Breakdown")
    assert "region" in app.message
    assert page.by.isVisible() and page.by.currentText() == "Automatic"


def test_the_metrics_show_while_the_findings_are_still_being_computed(app, monkeypatch):
    release, flag = threading.Event(), flags.flag
    monkeypatch.setattr(flags, "flag", lambda *given: release.wait(30) and flag(*given))
    app.window.opening.open_path(app.write(ONE_ROW_DECIDES))
    app.qtbot.waitUntil(lambda: app.result is not None, timeout=30_000)
    assert not app.result.has(flags.FLAGS) and app.metric("a", "mae") == 3
    release.set()
    app.settle()
    assert "too close to call" in app.page.headline.answer.text()


def test_cancel_stops_a_split_that_is_reading_its_column_again(app, monkeypatch):
    count = 150_000
    app.open(
        csv_of(
            actual=np.arange(count), predicted=np.arange(count) + 1, name=[f"customer number {i}" for i in range(count)]
        )
    )
    texts, reading, release, blocks = Splitter.texts, threading.Event(), threading.Event(), []

    def slow_texts(*given, **named):
        reading.set()
        release.wait(30)
        blocks.append(1)
        return texts(*given, **named)

    monkeypatch.setattr(Splitter, "texts", slow_texts)
    app.show("Breakdown")
    app.session.edit(by="name")
    app.qtbot.waitUntil(reading.is_set, timeout=30_000)
    app.window.cancel()
    release.set()
    app.settle()
    assert blocks and not app.result.dataset.views["name"].field.cells.has_text


def test_a_checkpoint_stops_any_job_that_is_cancelled(app):
    worker, started, release, passed = app.window.worker, threading.Event(), threading.Event(), []

    def work():
        started.set()
        release.wait(30)
        checkpoint()
        passed.append(True)

    worker.submit("a plot", work, passed.append)
    started.wait(30)
    worker.cancel("a plot")
    release.set()
    app.settle()
    assert not passed


def test_jobs_give_way_until_the_window_has_had_its_turn(app, monkeypatch):
    monkeypatch.setattr("regscope.base.progress.LONGEST_WAIT", 60)
    worker, started, passed = app.window.worker, threading.Event(), threading.Event()
    worker.give_way()
    worker.submit("lane", lambda: (started.set(), checkpoint(), passed.set()), lambda _: None)
    assert started.wait(30) and not passed.wait(0.05)
    app.settle()
    assert passed.is_set()


def test_a_job_that_gives_way_goes_on_if_the_window_is_blocked(app):
    worker, passed = app.window.worker, threading.Event()
    worker.give_way()
    worker.submit("lane", lambda: (checkpoint(), passed.set()), lambda _: None)
    assert passed.wait(30)


def test_a_hidden_page_never_shows_the_rows_from_before_a_filter_and_soon_lets_them_go(app):
    lines = "".join(f"{row},{row * 1.1 + row % 3},{row + row % 5}\n" for row in range(1, 61))
    app.open_path(app.write(f"actual,pred_a,pred_b\n{lines}", "rows.csv"))
    for name in ("Compare", "Outliers", "Overview"):
        app.workspace.show_page(name)
        app.settle()
    compare, outliers = (app.workspace.pages[name].findChildren(Plot) for name in ("Compare", "Outliers"))
    app.window.session.edit(scope={"where": ("actual>30",)})
    app.settle()
    app.workspace.show_page("Compare")
    app.settle()
    assert max(len(cloud.rows) for plot in compare for cloud in plot.canvas.figure.clouds) == 30
    app.qtbot.waitUntil(lambda: not any(plot.canvas.figure.layers for plot in outliers))
