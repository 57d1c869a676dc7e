"""What `regscope columns` prints: a proposal as text or as JSON."""

import textwrap
from typing import Any

from regscope.base.formatting import counted, harmless, listing
from regscope.chapters.blocks import Cell, Grid
from regscope.chapters.provenance import PURPOSES
from regscope.chapters.reading import column_lines, steps_of
from regscope.project.command import command_line, pinning_options
from regscope.reports.terminal import WIDTH, grid_text
from regscope.study.proposal import Proposal


def columns_json(proposal: Proposal) -> dict[str, Any]:
    assert proposal.catalog is not None and proposal.dataset is not None
    plan = proposal.plan
    sources = [
        {
            "name": source.name,
            "purpose": purpose,
            "files": [table.source.name for table in proposal.dataset.files[place].tables],
            "steps": [{"step": str(step.value), "reason": step.reason} for step in steps_of(plan, place)],
        }
        for place, (purpose, source) in enumerate(proposal.spec.inputs.entries)
    ]
    columns = {
        line.name: {"role": line.role, "roles": list(line.roles), "reason": line.reason, "sure": line.sure}
        for line in column_lines(plan, proposal.catalog)
    }
    questions = [
        {
            "topic": question.topic,
            "question": question.message,
            "choices": list(question.choices),
            "best": list(question.best),
        }
        for question in proposal.questions
    ]
    return {
        "format": 1,
        "sure": proposal.is_sure,
        "options": pinning_options(proposal),
        "sources": sources,
        "columns": columns,
        "questions": questions,
    }


def columns_text(proposal: Proposal) -> str:
    described, parts = columns_json(proposal), []
    for source in described["sources"]:
        files = f" ({counted(len(source['files']), 'file')})" if source["files"] != [source["name"]] else ""
        steps = [_wrapped(f"{step['step']}: {step['reason']}.") for step in source["steps"]]
        parts.append("\n".join([f"{PURPOSES[source['purpose']]}: {source['name']}{files}", *steps]))
    rows = [
        [Cell(name), Cell(", ".join(column["roles"]) + ("" if column["sure"] else "?")), Cell(column["reason"])]
        for name, column in described["columns"].items()
    ]
    parts.append(grid_text(Grid("Columns", [Cell("Column"), Cell("Role"), Cell("Reason")], rows)))
    if proposal.questions:
        best = (listing(f'"{answer}"' for answer in question.best) for question in proposal.questions)
        asked = [
            _wrapped(f"{q.message} Proposed: {answers}.") for q, answers in zip(proposal.questions, best, strict=True)
        ]
        parts.append("\n".join(["In doubt", *asked]))
    parts.append(f"To score it so\n{command_line(proposal)}")
    return harmless("\n\n".join(parts))


def _wrapped(text: str) -> str:
    return textwrap.fill(text, WIDTH, initial_indent="- ", subsequent_indent="  ")
