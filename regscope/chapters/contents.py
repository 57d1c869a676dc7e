"""Every chapter, in the order in which they are read."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby

from regscope.chapters import (
    breakdown,
    calibration,
    changes,
    comparison,
    exclusions,
    fits,
    forecasts,
    glossary,
    outliers,
    partial,
    parts,
    predictions,
    provenance,
    ranges,
    requirements,
    summary,
    targets,
    value_added,
    weak_spots,
    what_if,
)
from regscope.chapters.blocks import Audience, Block, Bullets, Grid, Plots, Prose
from regscope.chapters.front_page import front_page, overflow
from regscope.chapters.headline import headline
from regscope.chapters.names import ShortNames
from regscope.chapters.summary import merged_findings
from regscope.study.result import Result
from regscope.study.sections import DETAILS, NONE, TITLES, chosen_sections

CHAPTERS = (
    summary.SUMMARY,
    partial.PARTIAL_MODELS,
    requirements.REQUIRED,
    parts.BY_PART,
    targets.BY_TARGET,
    fits.FITS,
    exclusions.DECISION,
    exclusions.NOTES,
    exclusions.EXCLUSIONS,
    changes.WHAT_CHANGED,
    predictions.PREDICTIONS,
    comparison.WHICH_IS_BETTER,
    value_added.BY_STEP,
    forecasts.OVER_TIME,
    ranges.RANGES,
    outliers.OUTLIERS,
    what_if.WHAT_IF,
    weak_spots.WHERE_IT_FAILS,
    breakdown.BY_SEGMENT,
    calibration.CALIBRATED,
    provenance.PROVENANCE,
    glossary.GLOSSARY,
)
NUMBER_STAGES = tuple(dict.fromkeys(stage for chapter in CHAPTERS for stage in chapter.stages))
PAGE_STAGES = tuple(dict.fromkeys((*NUMBER_STAGES, *(stage for chapter in CHAPTERS for stage in chapter.page_stages))))
# What the headline and the notices under it rest on. The window always keeps these up to date.
ANSWER_STAGES = (
    *summary.SUMMARY.stages,
    *parts.BY_PART.stages,
    *requirements.REQUIRED.stages,
    *value_added.BY_STEP.stages,
)


@dataclass(frozen=True)
class Section:
    title: str
    blocks: list[Block]


def sections(result: Result, audience: Audience) -> Iterator[Section]:
    """Those that have something to say to this audience. Pages hold only the evidence that the user has chosen."""
    short = ShortNames(result)
    for title, said in _chosen(result, audience) if audience.has_pages else _by_title(result, audience):
        if audience is Audience.TERMINAL and title not in _for_the_terminal(result):
            continue
        blocks = [
            short.within(block, audience is not Audience.WORKBOOK)
            for block in said
            if block is not None and _has_content(block, audience)
        ]
        if blocks:
            yield Section(title, [b.without_empty_columns() if isinstance(b, Grid) else b for b in blocks])


def _for_the_terminal(result: Result) -> set[str]:
    """The titles of the short answer with what options have asked for, or else of the chosen chapters."""
    spec = result.spec
    asked = {
        "scenarios": True,
        "changes": spec.latest or spec.baseline,
        "segments": spec.by,
        "time": spec.sum_to,
        "comparison": spec.versus or spec.candidate or spec.steps,
    }
    names = chosen_sections(spec.sections) if spec.sections else [name for name, is_asked in asked.items() if is_asked]
    always = [summary.SUMMARY, exclusions.NOTES, exclusions.EXCLUSIONS]
    always += [provenance.PROVENANCE] if spec.sections or result.ledger else []
    return {*map(TITLES.__getitem__, names), *(chapter.title for chapter in always)}


def _by_title(result: Result, audience: Audience) -> Iterator[tuple[str, Iterable[Block | None]]]:
    for title, chapters in groupby(CHAPTERS, lambda chapter: chapter.title):
        yield title, (block for chapter in chapters for block in chapter.blocks(result, audience))


def _chosen(result: Result, audience: Audience) -> Iterator[tuple[str, Iterable[Block | None]]]:
    """Notes, exclusions and sources have no name to be chosen by, and so cannot be left out."""
    chosen, first = chosen_sections(result.spec.sections), summary.SUMMARY.title
    wanted = {*chosen, *_evidence(result)}
    unwanted = {title for name, title in TITLES.items() if name not in wanted}
    yield first, front_page(result)
    yield f"{first}, continued", overflow(result, DETAILS in chosen)
    for title, said in _by_title(result, audience if DETAILS in chosen else Audience.BRIEF):
        if (shown := TITLES["scores"] if title == first else title) not in unwanted:
            yield shown, said


def _evidence(result: Result) -> list[str]:
    """The chapters behind what the first page claims. A report of that page alone is still just that."""
    claims = [finding for finding in merged_findings(result) if finding.severity != "note"]
    claims += filter(None, [headline(result).lead])
    return [] if NONE in result.spec.sections else [finding.chapter for finding in claims]


def _has_content(block: Block, audience: Audience) -> bool:
    if isinstance(block, Plots):
        return audience.has_pages
    return bool(block.items if isinstance(block, Bullets) else block.text if isinstance(block, Prose) else True)
