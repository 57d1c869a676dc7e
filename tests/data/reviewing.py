"""Short ways to read a table in a test."""

from dataclasses import replace

from regscope.data.assembly.align import align
from regscope.data.readers.load import read_table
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


def dataset_of(content, truth=None, others=(), fitting=False, **roles):
    inputs = Inputs(
        source_of(content),
        None if truth is None else source_of(truth, "truth.csv"),
        tuple(source_of(other, f"other{place}.csv") for place, other in enumerate(others, 1)),
    )
    tables = [read_table(source) for source in inputs.sources]
    dataset = align(inputs, tables, Roles(**roles), fitting=fitting)
    # Whatever a test reads, its resolved roles must lead to the same observations.
    again = align(inputs, tables, dataset.roles, fitting=fitting)
    assert (again.roles, numbers(again), ledger(again)) == (dataset.roles, numbers(dataset), ledger(dataset))
    return dataset


def changed(dataset, **roles):
    sources = [table.source for table in dataset.tables]
    truth = next((source for source in sources if source.name == "truth.csv"), None)
    inputs = Inputs(sources[0], truth, tuple(source for source in sources[1:] if source is not truth))
    return align(inputs, dataset.tables, replace(dataset.roles, **roles))


def numbers(dataset):
    return dataset.actual.tolist(), {name: values.tolist() for name, values in dataset.predictions.items()}


def ledger(dataset):
    return {entry.reason: entry.rows.tolist() for entry in dataset.ledger}


def codes(dataset):
    return [finding.code for finding in dataset.findings]
