from tests.window.driver import Y, csv_of


def test_too_many_models_are_chosen_among_and_saved(app, answers):
    rows = (f"{key},m{model},{10 * key},{10 * key + model + 1}\n" for model in range(110) for key in range(1, 6))
    app.open("id,model,actual,pred\n" + "".join(rows))
    app.tick_item(app.dialog.questions.controls["predicted"], "m1")
    app.press("Show results", app.dialog)
    best = [f"m{model}" for model in range(10)]
    assert app.result.models == ["m0", *best[2:]]
    app.tick_item(app.workspace.data.models, "m0")
    app.tick_item(app.workspace.data.models, "m1")
    assert app.result.models == best[1:]
    answers.append(project := app.folder / "many.regscope")
    app.command("Save Project As")
    app.open_path(project)
    assert (app.result.models, app.metric("m2", "mae")) == (best[1:], 3)


def test_a_feature_of_categories_is_ticked(app):
    app.open(csv_of(y=Y, x=Y**2, kind=["ab"[row % 2] for row in range(len(Y))]), actual="y", feature=["x"])
    fit = app.workspace.data.fit
    app.tick_item(fit.features, "kind")
    app.tick_item(fit.features, "x")
    assert fit.equation.text().endswith("× kind=b")
    app.every_page()
