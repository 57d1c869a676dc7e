"""The likeliest reading of the data, with every question that it leaves open."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from regscope.base.cache import Cache
from regscope.base.errors import InputError, Question
from regscope.base.options import changed
from regscope.data.assemble import scoped_dataset
from regscope.data.build.builder import Builder
from regscope.data.build.dataset import Dataset
from regscope.data.infer.sources import infer_sources
from regscope.data.plan import COLUMN_ROLES, Plan, chosen
from regscope.data.source import Roles
from regscope.data.tables.catalog import Catalog
from regscope.study.run import files_of, whole_of
from regscope.study.spec import Spec

TOGETHER = "\0together"  # answers that stacked targets are one quantity. No label starts with a NUL
_MOST_QUESTIONS = 12
_LIKELIEST = "the likeliest answer"
_ROLE_ASKED = {
    "target": "actual",
    "derived": "actual",
    "stacked_target": "",
    "part": "",
    "decimal": "",
    "day_first": "",
}


@dataclass(frozen=True, eq=False)
class Proposal:
    spec: Spec  # with the best answer to each question
    questions: tuple[Question, ...]
    plan: Plan  # as far as it could be inferred
    catalog: Catalog | None  # None where the files cannot be read
    dataset: Dataset | None = None
    problem: InputError | None = None  # why there is no dataset, even with those answers

    @property
    def is_sure(self) -> bool:
        return not self.questions and self.problem is None


def propose(spec: Spec, cache: Cache | None = None) -> Proposal:
    """Where `run` would stop at a question, this takes the best answer and goes on."""
    cache, questions = cache or Cache(), list[Question]()
    while True:
        try:
            whole = whole_of(spec, cache)
            dataset = cache.get("scope", (whole, spec.scope), partial(scoped_dataset, whole, spec.scope))
        except InputError as error:
            if (
                not isinstance(error, Question)
                or not error.best
                or len(questions) == _MOST_QUESTIONS
                or (further := answered(spec, error, error.best)) == spec
            ):
                return Proposal(spec, (*questions,), *_as_far_as_possible(spec, questions, cache), problem=error)
            spec, questions = further, [*questions, error]
        else:
            return Proposal(spec, (*questions,), _in_doubt(dataset.plan, questions), dataset.catalog, dataset)


def answered(spec: Spec, question: Question, answer: Sequence[str]) -> Spec:
    """`answer` holds some of the question's choices."""
    topic, roles = question.topic, spec.roles
    if topic in ("decimal", "day_first"):
        value = answer[0] if topic == "decimal" else answer[0] == "day"
        # The file may be one of a folder's, and then all of those are read so.
        named = [source for source in spec.inputs.sources if source.name == question.source] or spec.inputs.sources
        sources = (
            replace(source, reading=changed(source.reading, {topic: value})) if source in named else source
            for source in spec.inputs.sources
        )
        return replace(spec, inputs=spec.inputs.with_sources(sources))
    if TOGETHER in answer:
        return changed(replace(spec, roles=roles.choosing(target_column="")), {"scope": {"target": None}})
    if topic in ("stacked_target", "part"):
        return changed(spec, {"scope": {"part" if topic == "part" else "target": answer[0]}})
    if topic == "derived":
        name, _, formula = answer[0].partition("=")
        return replace(
            spec, roles=roles.choosing(actual=name, derived=(*{**dict(roles.derived), name: formula}.items(),))
        )
    if topic == "lookup_keys":
        answer = [*(roles.lookup_keys or ()), *answer]
    is_single = topic in ("actual", "target", "files_as")
    return replace(spec, roles=roles.choosing(**{role_asked(question): answer[0] if is_single else tuple(answer)}))


def role_asked(question: Question) -> str:
    """The field of Roles that the answer fills. Empty for a question about something else."""
    return _ROLE_ASKED.get(question.topic, question.topic)


def _in_doubt(plan: Plan, questions: Sequence[Question]) -> Plan:
    for question in questions:
        if (decision := plan.decisions.get(role := role_asked(question))) is not None:
            unsure = replace(decision, reason=_LIKELIEST, given=False, sure=False, alternatives=question.choices)
            plan = plan.decide(**{role: unsure})
        if role == "files_as" and plan.sources and (append := plan.sources[0].append):
            rows = replace(plan.sources[0], append=replace(append, reason=_LIKELIEST, given=False, sure=False))
            plan = replace(plan, sources=(rows, *plan.sources[1:]))
    return plan


def _as_far_as_possible(spec: Spec, questions: Sequence[Question], cache: Cache) -> tuple[Plan, Catalog | None]:
    """The columns with the roles that they have been given, so that the user can see what to change."""
    plan, catalog = Plan(spec.choices), None
    for roles in (spec.roles, Roles(files_as="separate")):
        with suppress(InputError):
            builder = Builder(files_of(spec, cache), cache)
            plan = infer_sources(builder, replace(spec.choices, roles=roles))
            catalog = builder.catalog(plan)
            catalog = builder.columns(plan)[0] if len(catalog.tables) == 1 else catalog
        if catalog is not None:
            break
    given = {role: getattr(spec.roles, role) for role in COLUMN_ROLES if getattr(spec.roles, role)}
    plan = replace(plan, choices=spec.choices).decide(**{role: chosen(value) for role, value in given.items()})
    return _in_doubt(plan, questions), catalog
