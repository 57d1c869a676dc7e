"""What a column may be where a file predicts the same observation several times, going by its name and labels."""

import re

from regscope.data import vocabulary
from regscope.data.tables.fields import Field

_SETTINGS = re.compile(
    r"mtry|alpha|lambda|k|c|sigma|cp|gamma|eta|epsilon|nu|cost|penalty|mixture|degree|decay|shrinkage|kernel|ncomp|"
    r"n?trees?|nrounds|nestimators|(max|tree|interaction)depth|learn(ing)?rate|n?neighbou?rs|splitrule|subsample|"
    r"minn|minnodesize|nminobsinnode|numleaves|dropout|(config|candidate|trial|param|params|setting)(id|no)?"
)
_REPEATS = re.compile(
    r"(cv|outer|inner|random|rng)?(k?fold|rep|repeat|repetition|replicate|replication|resample|resampling|seed|"
    r"randomstate|boot|bootstrap|iter|iteration|run|draw|member|chain|split|slice|imputation|cv)s?(id|no|nr|num|index)?"
)
_REPEAT_LABEL = re.compile(r"(fold|rep|repeat|resample|bootstrap|boot|slice|split)[ _]?\d+.*", re.IGNORECASE)
_VANTAGES = re.compile(
    r"horizon|ahead|cutoff|origin|vintage|quantile|percentile|leadtime|asof|issue|snapshot|"
    r"^(forecast|fcst|pred)?(h|fh|lead|lag|steps?|q|tau|level|prob|probability|window|offset)(days?|hours?|weeks?)?$"
)
HORIZON = re.compile(r"-?\d+\s*\w+ ahead")


def _letters(field: Field) -> str:
    return re.sub(r"[\W\d_]+", "", field.heading.casefold())


def names_a_setting(field: Field) -> bool:
    """A tuning parameter, or a name for the model."""
    named = _SETTINGS.fullmatch(_letters(field)) or "param" in vocabulary.words(field.heading)
    return bool(named or vocabulary.model_column_rank(field.heading))


def is_parameter(field: Field) -> bool:
    """Whether a value of this column needs the column's name beside it to name a model, as in mtry=2."""
    return not vocabulary.model_column_rank(field.heading) and (field.cells.kind == "number" or names_a_setting(field))


def marks_repeats(field: Field) -> bool:
    """A fold, a repeat or a seed. tidymodels calls its folds id and id2, so labels count too."""
    if _REPEATS.fullmatch(_letters(field)):
        return True
    cells = field.cells.sample() if field.cells.kind == "text" else ()
    return len(cells) > 0 and all(_REPEAT_LABEL.fullmatch(cell.strip()) for cell in cells)


def names_a_seed(field: Field) -> bool:
    return re.fullmatch(r"(random|rng|model|train)?(seed|randomstate)(id|no)?", _letters(field)) is not None


def dates_a_forecast(field: Field) -> bool:
    """An origin or a horizon, which tells apart several forecasts of one actual. The hubs write "1 wk ahead"."""
    if vocabulary.names_an_origin(field.heading) or vocabulary.names_a_horizon(field.heading):
        return True
    cells = field.cells.sample() if field.cells.kind == "text" and _letters(field) == "target" else ()
    return any(map(HORIZON.search, cells)) and len({HORIZON.sub("", cell) for cell in cells}) == 1


def names_a_vantage(field: Field) -> bool:
    """A horizon, a cutoff or a quantile level: one model's several statements about the same actual."""
    return _VANTAGES.search(_letters(field)) is not None
