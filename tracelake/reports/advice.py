"""The advisor's findings and the state of its rules, as sections of text."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from tracelake.reports.section import Section
from tracelake.reports.summary import Row, Summary

_TOP = 3
_LISTED = 20
# The verdict has just described these, so the summary gives only what to do.
_IN_THE_VERDICT = ("slow_rank", "slow_link", "slow_stage")
_BEYOND_THE_CAUSE = ("evidence_with_launches", "evidence_in_turn")


def translated(summary: Summary, finding: Row) -> Row:
    """A row of `findings` with its three sentences in the reader's language."""
    keys = {"message": "message_key", "evidence": "evidence_key", "action": "action_key"}
    return finding | {
        part: summary.message(finding | {"message_key": finding[key]}, part) for part, key in keys.items()
    }


def top_findings(summary: Summary) -> Iterator[Section]:
    """For the summary of a run. The first comes with what to do, and where."""
    rows = [translated(summary, row) for row in summary.rows("changes")[:_TOP]]
    for place, row in enumerate(rows):
        row |= {"position": place + 1, "message": _brief(summary, row, has_action=not place)}
    if lines := [*(_line(summary, row) for row in rows), *unadvised_parts(summary)]:
        yield Section(summary.say("advisor_top"), lines)


def best_change(summary: Summary) -> Iterator[str]:
    if estimated := [row for row in summary.rows("changes") if row["gain_ns"]]:
        row = translated(summary, max(estimated, key=lambda row: row["gain_ns"]))
        yield f"{summary.say('advisor_best', **row)} {_brief(summary, row, has_action=True)}"


def unadvised_parts(summary: Summary) -> Iterator[str]:
    """Why a large part of a step has no finding."""
    return (summary.say(row["message_key"], **row) for row in summary.rows("unadvised_parts"))


def _brief(summary: Summary, row: Row, *, has_action: bool) -> str:
    if row["rule"] in _IN_THE_VERDICT:
        return f"{row['subject']}: {row['action']}"
    parts = [row["message"], *[row["evidence"]] * (row["evidence_key"] in _BEYOND_THE_CAUSE)]
    parts += [row["action"], row["source"] and summary.say("advisor_source", **row)] if has_action else []
    return " ".join(filter(None, parts))


def finding_sections(summary: Summary, findings: Sequence[Row], in_full: int) -> Iterator[Section]:
    if not findings:
        yield Section(
            summary.say("advisor_top"),
            [summary.say("input_not_whole" if summary.rows("first_gap") else "advisor_nothing")],
        )
    for row in findings[:in_full]:
        severity = summary.say(f"advisor_{row['severity']}")
        lines = [f"{row['message']} {row['evidence']}", summary.say("advisor_action", **row)]
        lines += [summary.say("advisor_source", **row)] if row["source"] else []
        yield Section(f"{row['position']}. {row['rule']} ({severity}): {_gain(summary, row)}", lines)
    if rest := findings[in_full:]:
        lines = [_line(summary, row) for row in rest[:_LISTED]]
        lines += [summary.say("summary_more", count=len(rest) - _LISTED)] if len(rest) > _LISTED else []
        yield Section(summary.say("advisor_rest", count=len(rest)), lines)
    if lines := list(unadvised_parts(summary)):
        yield Section(summary.say("advisor_unadvised"), lines)


def check_sections(summary: Summary, checks: Sequence[Row]) -> Iterator[Section]:
    captured = summary.version.tables["ranks"].rows
    passed = [
        row["rule"]
        if row["ranks_checked"] == captured
        else summary.say("advisor_partly", rule=row["rule"], checked=row["ranks_checked"], captured=captured)
        for row in checks
        if row["state"] == "passed"
    ]
    if passed:
        yield Section(summary.say("advisor_passed"), [", ".join(passed)])
    lacking = sorted((row["message"], row["rule"]) for row in checks if row["state"] == "lacked_data")
    if lacking:
        by_need = groupby(lacking, lambda pair: pair[0])
        lines = [f"{', '.join(rule for _, rule in pairs)}: {need}" for need, pairs in by_need]
        yield Section(summary.say("advisor_lacked"), lines)


def _line(summary: Summary, row: Row) -> str:
    return f"{row['position']}. [{_gain(summary, row)}] {row['message']}"


def _gain(summary: Summary, row: Row) -> str:
    if row["gain_ns"] is None:
        return summary.say("advisor_no_gain")
    return summary.say("advisor_gain" if row["gain_ns"] else "advisor_zero_gain", **row)
