"""RegScope: review regression models offline."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from regscope.errors import InputError

if TYPE_CHECKING:
    from regscope.study.options import Data
    from regscope.study.result import Result

__version__ = "1.0.0"
__all__ = ["InputError", "review"]


def review(data: Data, **options: Any) -> Result:
    """Review the models in a DataFrame, a data file or a project.

    The keywords mirror the options of `regscope score`, as in `review(frame, actual="price", predicted=["forest"])`.
    Raises InputError when the input or the options cannot be used.
    """
    # Imported here, so that the window can open before numpy and pandas have loaded.
    from regscope.study.options import build_spec
    from regscope.study.run import run
    from regscope.study.stages import NUMBER_STAGES

    return run(build_spec(data, options), stages=NUMBER_STAGES)
