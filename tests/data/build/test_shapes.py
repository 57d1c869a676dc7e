"""Joined files, the long layout, and the way back from an observation to its cells."""

import numpy as np
import pytest

from regscope.base.errors import InputError, Question
from tests.data.reviewing import changed, codes, dataset_of, ledger, numbers

TRUTH = "id,y,region\n1,10,NA\n2,20,EU\n3,30,NA\n"
LONG = "id,model,y,p\n1,a,10,11\n2,a,20,21\n2,b,20,25\n1,b,10,13\n3,a,30,31\n"


def test_unmatched_rows_of_both_files_are_counted():
    dataset = dataset_of("ID,p\n3.0,31\n9.0,5\n,7\n1.0,11\n", TRUTH + ",40,EU\n")
    assert numbers(dataset) == ([30, 10], {"p": [31, 11]})
    assert [(entry.source, entry.rows.tolist()) for entry in dataset.ledger] == [
        ("", [4]),
        ("", [3]),
        ("truth.csv", [5]),
        ("truth.csv", [3]),
    ]
    assert (dataset.read, dataset.models["p"].coverage, dataset.labels("region")[1]) == (6, 0.5, ("NA",))


def test_keys_are_text():
    assert dataset_of("id,p\n7,21\n007,13\n", "id,y\n007,10\n7,20\n").actual.tolist() == [20, 10]


def test_keys_may_be_named_differently():
    assert dataset_of("case,p\n2,21\n1,13\n", TRUTH, keys=("case=id",)).actual.tolist() == [20, 10]
    headless = dataset_of("b,21\na,13\n", "name,y\na,10\nb,20\n", predicted=("Column 2",))
    assert headless.actual.tolist() == [20, 10]


def test_dates_match_whatever_their_spelling():
    truth = "date,y\n2024-01-02,10\n2024-02-01,20\n2024-01-13,30\n"
    assert dataset_of("date,p\n01.02.2024,1\n13.01.2024,2\n", truth).actual.tolist() == [20, 30]
    with pytest.raises(Question, match="--day-first"):
        dataset_of("date,p\n01/02/2024,1\n", truth)
    assert dataset_of("date,p\n01/02/2024,1\n", "date,y\n02/01/2024,5\n01/02/2024,6\n").actual.tolist() == [6]


@pytest.mark.parametrize(
    ("main", "truth", "message"),
    [
        ("id,p\n1,5\n1,6\n", TRUTH, 'in.csv has a duplicate key: id "1" stands in rows 2 and 3'),
        ("id,p\n2,5\n", TRUTH + "2,9,EU\n", 'truth.csv has a duplicate key: id "2"'),
        ("id,p\n8,5\n", TRUTH, "No rows match on id"),
        (",p\n0,5\n1,6\n", ",y\n0,5\n1,7\n", "--by-position"),
    ],
)
def test_joins_that_are_refused(main, truth, message):
    with pytest.raises(InputError, match=message):
        dataset_of(main, truth)


def test_joining_by_position():
    assert numbers(dataset_of("p\n1\n2\n3\n", TRUTH, by_position=True)) == ([10, 20, 30], {"p": [1, 2, 3]})
    with pytest.raises(InputError, match=r"2 rows and truth\.csv has 3"):
        dataset_of("p\n1\n2\n", TRUTH, by_position=True)


def test_submissions_named_like_the_target():
    truth = "Id,Rooms,Price\n1,3,10\n2,4,20\n3,5,30\n"
    dataset = dataset_of("Id,Price\n1,11\n2,21\n3,31\n", truth, ["Id,Price\n2,22\n1,12\n"])
    assert numbers(dataset) == ([10, 20], {"Price (in.csv)": [11, 21], "Price (other1.csv)": [12, 22]})
    assert dataset.actual_name == "Price"
    alone = changed(dataset, predicted=("Price (in.csv)",))
    assert (len(alone.rows), alone.cells("Price (other1.csv)", np.array([0, 2]))) == (3, ["12", ""])


def test_a_further_file_may_repeat_the_actuals():
    dataset = dataset_of("id,price,pred\n1,10,11\n2,20,21\n", others=["id,price,zeta\n2,20,22\n1,10,12\n"])
    assert numbers(dataset) == ([10, 20], {"pred": [11, 21], "zeta": [12, 22]})


def test_a_long_layout_is_guessed():
    dataset = dataset_of(LONG)
    assert numbers(dataset) == ([10, 20], {"a": [11, 21], "b": [13, 25]})
    assert (ledger(dataset), dataset.read) == ({"there is no row for b": [6]}, 3)
    assert dataset.observations([5, 4, 2, 6]).tolist() == [0, 1, 0, -1]
    hidden = changed(dataset, hidden_models=("b",))
    assert (numbers(hidden), hidden.model_choices) == (([10, 20, 30], {"a": [11, 21, 31]}), ("a", "b"))


def test_a_long_layout_with_the_truth_apart():
    dataset = dataset_of("id,model,value\n1,a,11\n2,a,21\n2,b,25\n1,b,13\n", TRUTH)
    assert numbers(dataset) == ([10, 20], {"a": [11, 21], "b": [13, 25]})


def test_models_that_disagree_on_the_actual():
    dataset = dataset_of(LONG + "3,b,99,33\n", model_column="model", keys=("id",))
    assert ledger(dataset) == {"y differs between the models' rows": [6]}


def test_a_long_layout_without_keys_is_never_pooled():
    text = "model,y,p\na,10,11\na,20,21\nb,10,13\nb,20,25\n"
    with pytest.raises(Question) as raised:
        dataset_of(text)
    assert raised.value.topic == "keys"
    assert numbers(dataset_of(text, by_position=True)) == ([10, 20], {"a": [11, 21], "b": [13, 25]})
    with pytest.raises(InputError, match='id "1" and model "a"'):
        dataset_of(LONG + "1,a,10,12\n", keys=("id",))


def test_the_model_of_a_car_is_no_long_layout():
    dataset = dataset_of("id,model,y,p\n1,Golf,10,11\n2,Golf,20,21\n3,Polo,7,8\n4,Polo,9,8\n")
    assert (list(dataset.predictions), codes(dataset)) == (["p"], ["models_pooled"])


def test_cells_of_the_row_table():
    dataset = dataset_of("id,week,y,p\n007,week 10,1,2\n8,Week 9,,3\n\n9,,4,5\n10,week 2,6,7\n")
    dataset.load_text()
    assert dataset.cells("ID", np.array([2, 0])) == ["10", "007"]
    assert dataset.matching("WEEK 1").tolist() == [True, False, False]
    assert np.argsort(dataset.sort_key("week")).tolist() == [2, 0, 1]
    assert dataset.labels("week")[1] == ("week 10", "", "week 2")
    assert dataset.observations([3, 5]).tolist() == [-1, 1]
    for row in (1, 4, 7, 10**30):
        with pytest.raises(InputError, match="not a data row"):
            dataset.observations([row])


DESCRIBED = ",id,model,family,site,y,p\n0,1,a,tree,N,10,11\n1,2,a,tree,,20,21\n2,2,b,line,S,20,25\n3,1,b,line,N,10,9\n"


def test_a_long_layout_shows_shared_columns_and_each_prediction():
    dataset, both = dataset_of(DESCRIBED), np.arange(2)
    assert [column.name for column in dataset.columns] == ["id", "site", "y", "a", "b"]
    assert (dataset.cells("site", both), dataset.cells("b", both)) == (["N", "S"], ["9", "25"])
    assert dataset.numbers("a").tolist() == dataset.sort_key("a").tolist() == [11, 21]
    assert dataset.column(" B ").name == "b"
    alone = changed(dataset, hidden_models=("a",))
    assert (alone.cells("family", both), alone.columns[-1].name) == (["line", "line"], "b")


@pytest.mark.parametrize("name", ["family", "model", "p"])
def test_a_column_that_describes_a_model_has_no_role(name):
    dataset = dataset_of(DESCRIBED)
    for use in (dataset.labels, lambda _: changed(dataset, order=name), lambda _: changed(dataset, cluster=name)):
        with pytest.raises(InputError, match=f"{name} differs between the models' rows"):
            use(name)


def test_a_model_named_like_a_column():
    dataset = dataset_of(DESCRIBED.replace(",b,", ",site,"))
    assert (dataset.labels("site")[1], dataset.numbers("site (p)").tolist()) == (("N", "S"), [9, 25])


@pytest.mark.parametrize(
    "header", ["id,variable,actual,value", ".row,.config,mpg,.pred", "store,Variant,y,p", "row_id,model,y,p"]
)
def test_other_names_in_a_long_layout(header):
    dataset = dataset_of(f"{header}\n1,a,10,11\n2,a,20,21\n2,b,20,22\n1,b,10,9\n")
    assert numbers(dataset) == ([10, 20], {"a": [11, 21], "b": [9, 22]})


def test_a_column_that_the_truth_shares_names_no_models():
    rows = "date,variable,{}\n2024-01-01,rain,{}\n2024-01-01,flow,{}\n"
    assert numbers(dataset_of(rows.format("p", 3, 21), rows.format("y", 2, 20))) == ([2, 20], {"p": [3, 21]})


def test_numbered_things_are_keys():
    truth = "store,date,sales\n1,2024-01-02,20\n1,2024-01-01,10\n"
    assert dataset_of("store,date,sales\n1,2024-01-01,11\n2,2024-01-02,23\n", truth).actual.tolist() == [10]
    assert dataset_of("row_id,y\n1,11\n2,23\n", "row_id,y\n2,20\n1,10\n").actual.tolist() == [10, 20]


def test_files_that_disagree_on_the_actual():
    dataset = dataset_of("id,y,rf\n1,10,11\n2,20,21\n", others=["id,y,xgb\n1,10.001,12\n2,77,75\n"])
    assert codes(dataset) == ["actuals_differ"]
    assert "other1.csv has other values of y for row 3." in dataset.findings[0].text
