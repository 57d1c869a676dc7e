"""What a heading means, going by the words of `name_table.py` and by how they are put together."""

import re

from regscope.data import names
from regscope.data.name_table import words_for
from regscope.data.names import fold as fold
from regscope.data.names import remembered


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


_ACTUAL, _TARGET, _PERHAPS_ACTUAL = map(words_for, ("actual", "target", "perhaps actual"))
_PREDICTED, _PERHAPS_PREDICTED = map(words_for, ("predicted", "perhaps predicted"))
_MODELS, _PLANS, _ADJUSTMENTS, _FEATURES = map(words_for, ("model", "plan", "adjustment", "feature"))
_MODEL_COLUMNS, _PERHAPS_MODEL_COLUMNS = map(words_for, ("model column", "perhaps model column"))
_SALES, _SMOOTHERS = map(words_for, ("sales", "smoother"))
_IDS, _TIMES, _ORIGINS, _HORIZONS = map(words_for, ("id", "time", "origin", "horizon"))
DATE_PARTS = {part: words_for(part) for part in ("year", "quarter", "month", "week", "day", "hour", "minute")}
_EXTREMES = _set("low high min max floor cap")  # a bound at either end of a name, a setting in the middle
_ERRORS, _BOUNDS = words_for("error", "sd", "variance"), words_for("low", "high", "bound")
_SAS_BOUND = re.compile(r"(?:^|[ _.])[lu](?:80|90|95|99)[mi]?(?:$|[ _.])")
# What SPSS, Minitab and broom save beside a fit. Capitals, a number or a dot tell them from ordinary abbreviations.
_SAVED_FIT = re.compile(r"PRE_\d+|P?FITS_?\d*|FIT_\d+")
_SAVED_DIAGNOSTIC = re.compile(
    r"(?:RES|SEP|ZPR|ADJ|ZRE|SRE|DRE|SDR|COO|LEV|MAH|COV|DFF|SDF|DFB\d+|SDB\d+)_\d+"
    r"|(?:RESI|SRES|TRES|COOK|DFIT|P?SEFITS?)_?\d*|\.sigma"
)
_BOOKKEEPING = _set("weight weights wt w fold folds resample rep repeat seed split iter iteration epoch horizon step")
_ABOUT_PREDICTIONS = _set("horizon lead step year month date time id is flag accuracy version rank count")
_SPLITS = _set("train test val valid validation")
_ROLE_WORDS = _ACTUAL | _PREDICTED | _SPLITS | _set("exp real ref target gt label act fit est")
_UNITS = _set("store shop item product dept department station site plant customer")
_WHOLE_IDS = _set("row no nr num number obs# # n° case record instance sample unnamed")
_ROW_COUNTERS = _set("index idx row rownames rowname rowid rownum inst unnamed")
_NOT_GROUPS = _set("model run fold experiment wflow config resample trial version code key")
_OTHER_TIMES = _set("cutoff origin created updated modified issued exported run birth dob born")
_MAKING = _set("forecast fcst prediction issue reference run init baseline made created")
_TITLES = _set("review report results export summary comparison analysis vs versus")
_QUANTILE = re.compile(
    r"(?:^|[^a-z])(?:qr?|p|quantile|percentile|pct|perc)[ _.=-]?(0?\.\d+|\d\d(?:\.\d+)?|(?<=q)(?:2\.5|[15]))(?!\d)"
)
_ROW_WEIGHTS = re.compile(
    r"(?:(?:sample|sampling|case|row|obs|instance|survey|importance)(?:weight|wt|wgt)|[fpa]weight)s?"
)
_SHARE = re.compile(r"(?:^|[ _-])(0\.\d+|\d\d?(?:\.\d+)?(?= ?%)) ?%?$")


# Scripts from Arabic on join their words, or mark them with signs that are no letters.
_JOINED_WORDS = {
    word: english
    for meaning, english in {
        "actual": "actual",
        "predicted": "pred",
        "error": "error",
        "low": "lower",
        "high": "upper",
    }.items()
    for word in words_for(meaning)
    if word[0] >= "\u0600"
}
_JOINED_WORD = re.compile("|".join(sorted(_JOINED_WORDS, key=len, reverse=True)))


def spaced(name: str) -> str:
    """With English for each word of a role that stands within a longer one, as in 预测销量."""
    return name if name.isascii() else _JOINED_WORD.sub(lambda word: f" {_JOINED_WORDS[word[0]]} ", name)


@remembered
def words(name: str) -> frozenset[str]:
    return names.words(spaced(name))


@remembered
def _compact(name: str) -> str:
    return re.sub(r"[\W_]+", "", re.sub(r"(?<=.)[(\[].*[)\]]", "", fold(spaced(name))))


@remembered
def stem(name: str) -> frozenset[str]:
    """What is being measured: the name without the words for its role."""
    apart = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", spaced(name)).casefold()
    return frozenset(re.findall(r"[^\W\d_]+|\d+", apart)) - _ACTUAL - _PREDICTED - {"exp"}


@remembered
def quantity(name: str) -> frozenset[str]:
    """The stem by which targets are told apart: y1 stays one word, and units and the part of a split are dropped."""
    apart = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", re.sub(r"(?<=.)\[.*?\]", " ", spaced(name))).casefold()
    apart = re.sub(r"(?<![^\W_])y(?:true|test|obs|pred|hat)", "y", apart)
    pieces = re.findall(r"([^\W\d_]*)(\d*)", apart)
    return frozenset(digits if word in _ROLE_WORDS else word + digits for word, digits in pieces) - {""}


def may_be_a_target(name: str) -> bool:
    """temp_max may be a quantity of its own, but a standard error or a lower bound is not."""
    return not (says_predicted(name) or words(name) & _ERRORS or is_bound_of_any(name))


def is_bound_of_any(name: str) -> bool:
    """A bound whatever the actual is. temp_max and win_prob may be quantities of their own."""
    return is_bound(name, "min max low high floor cap prob proba probability confidence")


@remembered
def says_predicted(name: str) -> bool:
    if _SAVED_FIT.fullmatch(name):
        return True
    return any(word in _PREDICTED or word.endswith(("pred", "preds")) for word in words(name))


def describes_a_prediction(name: str, actual: str) -> bool:
    """forecast_year, is_forecast, and broom's .hat, which is a leverage."""
    telling = words(name) - words(actual)
    return (
        name == ".hat"
        or _compact(name) in _HORIZONS | _ORIGINS
        or (bool(telling & _ABOUT_PREDICTIONS) and not any(map(str.isdigit, telling)))
    )


def is_of_another_split(name: str, actual: str) -> bool:
    """pred_train, where the actual is y_test."""
    ours = words(actual) & _SPLITS
    return "train" in (words(name) & _SPLITS) ^ ours and bool(ours and words(name) & _SPLITS)


def may_count_rows(name: str) -> bool:
    """Statistics packages number their rows under these names."""
    return _compact(name) in ("obs", "observation", "sim", "simulation")


def number_after(letter: str, name: str) -> str:
    """The 2 of y2 or y_2, and "" for a name of another form."""
    match = re.fullmatch(rf"{letter}(\d+)", _compact(name))
    return match[1] if match else ""


def differ_by_a_role(actual: str, name: str) -> bool:
    """As HWAMM and HWAMS, or Qo and Qp, do: by a last letter for measured or observed, and simulated or predicted."""
    ours, theirs = fold(actual), fold(name)
    return len(ours) > 1 and ours[:-1] == theirs[:-1] and ours[-1] + theirs[-1] in ("ms", "mp", "mc", "os", "op", "oc")


def names_a_lag(name: str) -> bool:
    return bool(words(name) & {"lag", "lagged", "rolling", "prev", "previous"})


def hints_predicted(name: str) -> bool:
    return (
        bool(words(name) & {"fit", "est", "estimate", "fc"})
        or _compact(name).rstrip("0123456789") in _PERHAPS_PREDICTED
    )


def names_a_model(name: str) -> bool:
    return bool(words(name) & _MODELS) and not words(name) & {"year", "id", "number", "no", "version"}


def is_only_a_model(name: str) -> bool:
    """xgb or model_2, but not forest_cover."""
    return names_a_model(name) and all(
        word in _MODELS or len(word) < 3 or word == name.casefold() for word in words(name)
    )


@remembered
def actual_rank(name: str) -> int:
    """How plainly the name says "actual": 0 not at all, 1 perhaps, up to 4."""
    named, compact = words(name), _compact(name)
    if says_predicted(name) or named & _ERRORS - {"abs"} or is_id(name):
        return 0
    if compact in _ACTUAL:
        return 4
    if named & _ACTUAL:
        return 3
    if compact in _TARGET or compact in ("yval", "yvalid", "testy"):
        return 2
    return int(bool(named & _PERHAPS_ACTUAL) or compact in _SALES)


def is_by_product(name: str, actual: str = "") -> bool:
    """An error, a bound, a quantile or bookkeeping. Words that are in the actual's name too do not count."""
    telling = words(name) - words(actual)
    bookkeeping = bool(telling) and telling <= _BOOKKEEPING | {"sample", "case"}
    return bool(telling & _ERRORS) or bookkeeping or is_saved_diagnostic(name) or is_bound(name, actual)


def is_saved_diagnostic(name: str) -> bool:
    return bool(_SAVED_DIAGNOSTIC.fullmatch(name))


def names_an_adjustment(name: str, actual: str) -> bool:
    return bool((words(name) - words(actual)) & _ADJUSTMENTS)


def names_a_plan(name: str) -> bool:
    return bool(words(name) & _PLANS)


def names_a_smoother(name: str) -> bool:
    """A forecast to a planner, but a step on the way to one, or a feature, to others."""
    return bool(words(name) & _SMOOTHERS)


def names_a_price(name: str) -> bool:
    """The price or the cost of one unit. "price_change" and "total_cost" are not."""
    rest = words(name) - words_for("price filler")
    return bool(rest) and (
        rest <= words_for("price") or (rest == {"cost"} and bool(words(name) & {"unit", "standard", "std"}))
    )


def names_money(name: str) -> bool:
    return bool(words(name) & words_for("money"))


def names_a_forecast(name: str) -> bool:
    return bool(words(name) & {"forecast", "forecasts", "fcst", "prognose"})


@remembered
def is_bound(name: str, actual: str) -> bool:
    """An end of an interval, or a quantile other than the median."""
    telling = words(name) - words(actual)
    parts = re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())
    if telling & _BOUNDS or telling & _EXTREMES & {*parts[:1], *parts[-1:]}:
        return True
    if _SAS_BOUND.search(fold(name)) and not _SAS_BOUND.search(fold(actual)):
        return True
    level = _QUANTILE.search(fold(name)) or (None if names_a_model(name) else _SHARE.search(fold(name)))
    return level is not None and float(level[1]) not in (0.5, 50) and level[0] not in fold(actual)


def names_a_feature(name: str, actual: str = "") -> bool:
    """What stands in brackets describes a model, as in "Power (area x depth)", and so does an x between words."""
    outside = re.sub(r"(?<=.)\(.*\)", "", name)
    return bool((words(outside) - words(actual)) & _FEATURES or re.match(r"x(?:$|[\d_.])", fold(outside)))


@remembered
def is_id(name: str) -> bool:
    named = words(name)
    if named & _PREDICTED:
        return False
    if named & {"index", "key"}:  # a price index is a measurement
        return all(word.isdigit() or word in ("index", "key", "row", "level", "rowindex") for word in named) or (
            "key" in named
        )
    numbered = (
        len(named) > 1 and bool(named & {"no", "nr", "code"}) and fold(name).rstrip(".").endswith(("no", "nr", "code"))
    )
    return (
        bool(named & _IDS)
        or numbered
        or fold(name).lstrip(".").split(":")[0].rstrip(".") in _WHOLE_IDS
        or name == "...1"
    )


def is_row_counter(name: str) -> bool:
    """An index that a tool added, which says nothing about which row is which in another file."""
    return bool(words(name) & _ROW_COUNTERS) and is_id(name) and fold(name) != "row_id"  # Kaggle's key


def names_a_unit(name: str) -> bool:
    """Something that is numbered rather than measured."""
    return _compact(name) in _UNITS


def names_row_weights(name: str) -> bool:
    """As modelling and survey tools call them. A bare "weight" is more often something that was weighed."""
    return _ROW_WEIGHTS.fullmatch(_compact(name)) is not None


def names_an_exposure(name: str) -> bool:
    return bool(words(name) & words_for("exposure"))


def names_a_benchmark(name: str) -> bool:
    return bool(words(name) & words_for("benchmark"))


def names_a_measure(name: str) -> bool:
    """Whole numbers under such a name are amounts. Errors may depend on them, but they number no subjects."""
    return bool(words(name) & {"age", "income", "temp", "temperature", "size", "rooms", "height", "count", "cost"})


def names_a_group(name: str) -> bool:
    """An id of something that may own many rows, such as store_id."""
    return is_id(name) and _compact(name) != "id" and not words(name) & (_ROW_COUNTERS | _NOT_GROUPS)


def may_cluster(name: str) -> bool:
    return _compact(name) == "id" or names_a_group(name)


def model_column_rank(name: str) -> int:
    """How plainly the name says that the column names the models: 0 to 2."""
    return 2 if _compact(name) in _MODEL_COLUMNS else int(_compact(name) in _PERHAPS_MODEL_COLUMNS)


def time_rank(name: str) -> int:
    """How plainly a date column's name says that it orders the rows: 0 to 2."""
    return 0 if words(name) & _OTHER_TIMES else 2 if _compact(name) in _TIMES else 1


def names_a_period(name: str) -> bool:
    return bool(words(name) & (_TIMES | {"year", "hour", "quarter", "horizon", "step", "fold", "t"}))


def names_a_time(name: str) -> bool:
    return bool(words(name) & (_TIMES | {"year", "quarter", "yearmonth", "yearweek"})) or fold(name) == "t"


def names_an_origin(name: str) -> bool:
    """When a forecast was made."""
    named = words(name)
    made = named & _MAKING and named & (_TIMES | {"at", "on"}) and not named & {"target", "end", "valid", "for"}
    if _compact(name) in _TIMES:
        return False
    return bool(named & _ORIGINS or made or _compact(name) in _ORIGINS) or {"as", "of"} <= named


def names_a_horizon(name: str) -> bool:
    return bool(words(name) & {"horizon", "ahead"}) or _compact(name) in _HORIZONS


def may_be_a_horizon(name: str) -> bool:
    return bool(words(name) & {"lag", "lead", "leadtime", "step", "steps"})


def names_a_role(name: str) -> bool:
    """Whether a cell reads like the name of an actual or a prediction, and not like a sentence about one."""
    short = len(name.split()) <= 4 and ":" not in name and not words(name) & _TITLES
    return short and (actual_rank(name) > 1 or says_predicted(name) or _compact(name) == "p")


def is_heading(name: str) -> bool:
    return names_a_role(name) or _compact(name) in _IDS | _TIMES | {"name", "store", "region", "product", "item"}


def names_a_residual(name: str) -> bool:
    return bool(words(name) & {"resid", "residuals"}) or _compact(name) in ("error", "residual")


def names_an_error(name: str, actual: str) -> bool:
    """A column that is worked out from the actual, and so must not be fitted on."""
    return bool((words(name) - words(actual)) & {"error", "err", "resid", "residual", "residuals"}) or (
        is_saved_diagnostic(name)
    )
