from regscope.figures.figure import Rule
from tests.window.driver import ONE_ROW_DECIDES


def test_sweeps_follow_the_metric_that_ranks(app):
    def takeovers():
        return [rule.label for rule in page.by_size.canvas.figure.layers if isinstance(rule, Rule) and not rule.dashed]

    # b is closer on every row but the first, which the sweep moves up towards its wild prediction.
    app.open(ONE_ROW_DECIDES.replace("r1,10,13,11", "r1,10,13,45").replace("r10,100,97,75", "r10,100,97,99"))
    page = app.show("What if")
    assert takeovers() == ["1 SD: b leads"]
    app.choose(app.workspace.main_metric, "MedAE")
    assert takeovers() == []
    assert page.by_size.caption.text().endswith("b leads on MAE from 0.5 SD.")
