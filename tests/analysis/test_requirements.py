import pytest

from regscope.analysis.requirements import Judgement, judge, parse_requirement
from regscope.base.errors import InputError


@pytest.mark.parametrize(
    ("text", "shown"),
    [("mae<=300", "MAE ≤ 300"), (" R² ≥ .8 ", "R² ≥ 0.8"), ("mape<10%", "MAPE < 10%"), ("r2>−1e-1", "R² > −0.1")],
)
def test_reads_what_it_shows(text, shown):
    assert str(parse_requirement(text)) == shown
    assert parse_requirement(shown) == parse_requirement(text)


def test_a_large_limit_reads_back():
    assert parse_requirement(str(parse_requirement("mae<=1234567.5"))).limit == 1234567.5


@pytest.mark.parametrize(
    "text", ["", "mae", "mae=3", "mae<=", "mae<=nan", "auc>0.5", "mae<10%", "mae<=1,5", "mae<=1,500", "r2>0,800"]
)
def test_refuses_anything_else(text):
    with pytest.raises(InputError):
        parse_requirement(text)


@pytest.mark.parametrize(
    ("text", "value", "interval", "expected"),
    [
        ("mae<=3", 2, (1, 2.5), (True, False)),
        ("mae<=3", 2, (1, 4), (True, True)),
        ("mae<=3", 5, (4, 6), (False, False)),
        ("r2>=0.8", 0.7, (0.6, 0.9), (False, True)),
        ("mae<=0.3", 0.1 + 0.2, None, (True, False)),
        ("mae<0.3", 0.3 - 1e-16, None, (False, False)),
        ("rmsle<=1", None, None, (False, False)),
    ],
)
def test_judgement(text, value, interval, expected):
    assert judge(parse_requirement(text), value, interval) == Judgement(*expected, value, 0)
