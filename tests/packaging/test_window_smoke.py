"""The smoke test is only worth having if it can fail."""

from types import SimpleNamespace

import pytest
from PySide6.QtWidgets import QMainWindow

from bundle import smoke_test
from regscope.chapters.contents import NUMBER_STAGES
from regscope.charts.chart import Chart
from regscope.figures.density import with_bins
from regscope.figures.scatters import actual_vs_predicted
from regscope.figures.theme import DARK, LIGHT
from regscope.project.examples import house_prices
from regscope.window import smoke
from regscope.window.workspace import PAGES
from tests.core_support import run


class Window(QMainWindow):
    def __init__(self):
        super().__init__()
        self.session = SimpleNamespace(result=run(house_prices(), stages=NUMBER_STAGES))
        self.setCentralWidget(Chart())
        self.resize(500, 400)

    def is_settled(self):
        return True

    def paint(self, theme=LIGHT, points=True):
        figure = actual_vs_predicted(self.session.result, "forest")
        self.centralWidget().show_figure(with_bins([figure])[0] if points else figure, theme)


@pytest.fixture
def window(qtbot):
    qtbot.addWidget(made := Window())
    made.show()
    return made


@pytest.fixture
def status(qtbot, monkeypatch, window, tmp_path):
    def watched(*pages):
        exits = []
        monkeypatch.setattr(smoke, "QApplication", SimpleNamespace(exit=exits.append))
        smoke.Watcher(window, tmp_path / "window.png", pages)
        qtbot.waitUntil(lambda: bool(exits))
        return exits[0]

    return watched


@pytest.mark.parametrize("theme", [LIGHT, DARK], ids=["light", "dark"])
def test_a_painted_plot_passes(window, status, tmp_path, theme):
    window.paint(theme)
    assert status() == 0
    assert (tmp_path / "window.png").is_file()


@pytest.mark.parametrize(("pages", "expected"), [(["Full", "Also full"], 0), (["Full", "Empty"], 1)])
def test_each_further_page_must_paint_and_leaves_a_screenshot(window, status, tmp_path, pages, expected):
    window.workspace = SimpleNamespace(show_page=lambda page: window.paint(points=page != "Empty"))
    window.paint()
    assert status(*pages) == expected
    assert {path.stem for path in tmp_path.glob("*.png")} == {"window", *(f"window {page}" for page in pages)}


def test_the_installers_visit_every_page_with_a_plot():
    assert {*PAGES} == {"Overview", "Metrics", *smoke_test.PAGES}


def test_axes_with_no_points_fail_and_leave_a_screenshot(window, status, tmp_path):
    window.paint(points=False)
    assert status() == 1
    assert (tmp_path / "window.png").is_file()


@pytest.mark.parametrize(
    "spoil",
    [
        lambda window: setattr(window.session, "result", None),
        lambda window: setattr(window, "is_settled", lambda: False),
        lambda window: setattr(window, "is_settled", lambda: 1 / 0),
        lambda window: window.centralWidget().hide(),
    ],
    ids=["no result", "never settles", "raises", "hidden"],
)
def test_any_other_fault_fails(window, status, monkeypatch, spoil):
    monkeypatch.setattr(smoke, "PATIENCE_SECONDS", 0)
    window.paint()
    spoil(window)
    assert status() == 1
