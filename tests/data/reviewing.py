"""Short ways to read a table in a test."""

from dataclasses import replace

from regscope.data.assemble import whole_dataset
from regscope.data.build.builder import Builder
from regscope.data.infer.sources import infer_sources
from regscope.data.plan import Choices
from regscope.data.readers.files import read_files
from regscope.data.source import HeldFrame, Inputs, Reading, Roles, Source


def source_of(content, name="in.csv", **reading):
    """From text, a path or a frame."""
    if isinstance(content, Source):
        return content
    if isinstance(content, str):
        return Source(name, text=content, reading=Reading(**reading))
    if hasattr(content, "columns"):
        return Source(name, frame=HeldFrame(content), reading=Reading(**reading))
    return Source.of_file(content, Reading(**reading))


def built(inputs, roles=None, fitting=False):
    """The dataset in which every model has every row. Its plan alone, and its resolved roles, must give the same."""
    files = [read_files(source) for source in inputs.sources]
    choices = Choices(inputs, roles or Roles(), fitting=fitting, common_rows=True)
    dataset = whole_dataset(files, choices)
    pinned = whole_dataset(files, replace(choices, roles=replace(dataset.roles, guessed=())))
    for again in (Builder(files).dataset(dataset.plan), pinned):
        assert replace(again.roles, guessed=()) == replace(dataset.roles, guessed=())
        assert (numbers(again), ledger(again)) == (numbers(dataset), ledger(dataset))
    return dataset


def dataset_of(content, truth=None, others=(), fitting=False, **roles):
    inputs = Inputs(
        source_of(content),
        None if truth is None else source_of(truth, "truth.csv"),
        tuple(source_of(other, f"other{place}.csv") for place, other in enumerate(others, 1)),
    )
    return built(inputs, Roles(**roles), fitting)


def changed(dataset, **roles):
    choices = dataset.plan.choices
    return whole_dataset(dataset.files, replace(choices, roles=dataset.roles.choosing(**roles), fitting=False))


def shaped(inputs):
    """The table of each source, once it has been reshaped."""
    builder = Builder([read_files(source) for source in inputs.sources])
    return [builder.table(source) for source in infer_sources(builder, Choices(inputs)).sources]


def numbers(dataset):
    return dataset.actual.tolist(), {name: values.tolist() for name, values in dataset.predictions.items()}


def ledger(dataset):
    return {entry.reason: entry.rows.tolist() for entry in dataset.ledger}


def codes(dataset):
    return [finding.code for finding in dataset.findings]
