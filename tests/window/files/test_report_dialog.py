from regscope.study.sections import BY_DEFAULT
from tests.reports.reviews import words_of

DATA = "actual,predicted\n1,2\n3,3\n4,6\n9,7\n"


def test_the_ticks_choose_the_chapters_and_are_kept(app, answers):
    app.open(DATA)
    answers.append(path := app.folder / "r.html")
    app.command("HTML Report")
    dialog = app.dialog
    app.tick(dialog.boxes["scenarios"])
    app.tick(dialog.boxes["glossary"])
    app.qtbot.waitUntil(lambda: "WHAT THE METRICS MEAN" in dialog.preview.toPlainText())
    assert not answers.asked  # the name comes after the contents
    dialog.reviewer.setText("Ada <b>")
    app.press("Export…", dialog)
    words = words_of(path)
    assert "What the metrics mean" in words and "Ada <b>" in words and "Metrics in each scenario" not in words
    assert set(app.session.spec.sections) == {*BY_DEFAULT, "glossary"} - {"scenarios"}


def test_cancelling_writes_and_changes_nothing(app, answers):
    app.open(DATA)
    app.press("Export report")
    app.tick(app.dialog.boxes["glossary"])
    app.press("Cancel", app.dialog)
    assert not answers.asked and app.session.spec.sections == ()
