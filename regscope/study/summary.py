"""A Result as the plain values of the public JSON."""

import math
from typing import Any

from regscope.analysis.comparison import Comparison, Gap
from regscope.arrays import Ints
from regscope.metrics.metric import Scores
from regscope.study.headline import headline
from regscope.study.result import Findings, Result

FORMAT = 1
MOST_ROWS_LISTED = 1_000

Json = dict[str, Any]


def summary(result: Result) -> Json:
    findings, cohort, roles = result.findings, result.cohort, result.dataset.roles
    assert findings is not None
    found: Json = {
        "format": FORMAT,
        "actual": result.dataset.actual_name,
        "headline": headline(result).text,
        "roles": {
            "features": list(roles.features or ()),
            "keys": list(roles.keys or ()),
            **{role: getattr(roles, role) or None for role in ("weight", "cluster", "order", "model_column")},
        },
        "rows": {
            "read": result.dataset.read,
            "scored": len(cohort.actuals),
            "trained": len(cohort.whole_actuals) - len(cohort.actuals),
            "dropped": [
                {"reason": entry.reason, "count": entry.count, "rows": _rows(entry.rows)}
                | ({"source": entry.source} if entry.source else {})
                for entry in cohort.ledger
            ],
        },
        "models": {name: _model(result, findings, name) for name in result.models},
    }
    if result.scenarios is not None:
        move, what_if = result.scenarios.move, result.scenarios.what_if
        found["what_if"] = {
            "shift": move.shift if move.factor is None else None,
            "factor": move.factor,
            "every": what_if.every,
            "moved": result.scenarios.moved_scored,
            "refit": what_if.refit and bool(cohort.lines),
        }
    if findings.comparison is not None:
        found["comparison"] = _comparison(findings.comparison)
    if findings.baseline is not None:
        baseline = findings.baseline
        found["against_mean"] = {"model": result.leader, "mean_scores": baseline.value, **_gap(baseline.gap)}
    found["notices"] = [{"code": notice.code, "text": notice.text} for notice in findings.notices]
    strict: Json = _strict(found)
    return strict


def _model(result: Result, findings: Findings, name: str) -> Json:
    assert result.scenarios is not None and result.impact is not None
    scores, flags, held = result.scores[name], findings.flags[name], findings.concentration[name]
    found: Json = {
        "metrics": _values(scores),
        "undefined": {key: score.reason for key, score in scores.items() if score.value is None},
        "intervals": {key: found.interval for key, found in findings.estimates[name].items() if found.interval},
        "coverage": result.dataset.coverage.get(name, 1.0),
        "scenarios": {sign: _values(outcome.scores[name]) for sign, outcome in result.scenarios.outcomes.items()},
        "outliers": {"positive": _rows(flags.positive), "negative": _rows(flags.negative)},
        "outlier_counts": {"positive": len(flags.positive), "negative": len(flags.negative)},
        "concentration": {"count": len(held.rows), "share": held.share, "flagged": held.flagged},
        "without_outliers": {kind: _values(without.scores[name]) for kind, without in result.impact.without.items()},
        "influence": [{"row": found.row, "without": found.without} for found in result.impact.influence[name]],
    }
    if name in result.cohort.lines:
        line = result.cohort.lines[name]
        intercept, coefficients = line.expanded()
        found["fit"] = {
            "intercept": intercept,
            "coefficients": coefficients,
            "terms": line.basis.terms,
            "in_sample": name in result.cohort.in_sample,
            "train": _values(result.scoring.train[name]),
        }
    if result.before is not None:
        found["with_excluded_rows"] = _values(result.before.scores[name])
    if result.segments is not None:
        found["segments"] = {
            segment.label: {
                "count": len(segment.rows),
                "metrics": _values(segment.scores[name]),
                "intervals": {result.metric.key: segment.intervals[name]} if segment.intervals[name] else {},
                "tiny": segment.tiny,
            }
            for segment in result.segments.segments
        }
    if findings.requirements:
        found["requirements"] = [
            {"requirement": str(wanted), "passes": judged[name].passes, "straddles": judged[name].straddles}
            for wanted, judged in findings.requirements.items()
        ]
    return found


def _comparison(compared: Comparison) -> Json:
    deciding = compared.deciding
    return {
        "metric": compared.metric.key,
        "leader": compared.leader,
        "runner_up": compared.runner_up,
        **_gap(compared.gaps.get(compared.runner_up or "")),
        "verdict": compared.verdict,
        "obstacle": compared.obstacle or None,
        "deciding_rows": deciding
        and {"count": len(deciding.rows), "rows": _rows(deciding.rows), "exact": deciding.exact},
        "gaps": {name: _gap(gap) for name, gap in compared.gaps.items()},
        "level_with_leader": compared.level_with_leader,
        "dissent": dict(compared.dissent),
    }


def _gap(gap: Gap | None) -> Json:
    return {"gap": gap and gap.value, "interval": gap and gap.interval}


def _values(scores: Scores) -> dict[str, float | None]:
    return {key: score.value for key, score in scores.items()}


def _rows(rows: Ints) -> list[int]:
    return [int(row) for row in rows[:MOST_ROWS_LISTED]]


def _strict(value: Any) -> Any:
    """JSON has no tuples, no infinity and no NaN."""
    if isinstance(value, dict):
        return {key: _strict(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_strict(item) for item in value]
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    return value
