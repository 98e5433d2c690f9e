"""The model performance report, the roofline and profiled launches, as sections of text."""

from collections.abc import Iterator

from tracelake.messages import duration, figure, percent
from tracelake.reports.section import Section, shortened
from tracelake.reports.summary import Row, Summary

_SHOWN = 5
_IN_FULL = 3


def performance_sections(summary: Summary) -> Iterator[Section]:
    for row in summary.rows("model_performance"):
        lines = [
            _known(summary, row, performance_time="steps_per_s", performance_cube="cube_tflops"),
            _known(summary, row, performance_blocks="mean_blocks", performance_block_use="block_use"),
            _known(summary, row, performance_pipes="chip_score"),
            summary.hint(f"tiling_{row['tiling']}", **row),
        ]
        yield Section(summary.say(f"performance_{row['verdict']}"), [line for line in lines if line])
    rows = [
        [
            str(row["op_type"])[:30],
            shortened(row["input_shapes"], 30),
            duration(row["total_ns"]),
            "" if row["tflops"] is None else f"{figure(row['tflops'])} TFLOPS",
            "" if row["gb_per_s"] is None else f"{row['gb_per_s']:,.0f} GB/s",
            "?" if row["roof_share"] is None else percent(row["roof_share"]),
            _bound(summary, row),
        ]
        for row in summary.rows("longest_shapes", count=_SHOWN)
    ]
    if rows:
        figures = [False, False, True, True, True, True, False]
        yield Section(summary.say("roofline_heading"), _unknown_chip(summary), rows, figures)


def launch_sections(summary: Summary) -> Iterator[Section]:
    launches, advice = summary.rows("launches"), summary.ordered("operator_advice")
    for row in launches[:_IN_FULL]:
        lines = [
            _clock(summary, row),
            _known(summary, row | {"bound": _bound(summary, row)}, launch_bound="pipe_share"),
            _known(summary, row, launch_speed="tflops", launch_roof="roof_share"),
            _known(summary, row, launch_cores="imbalance"),
            _known(summary, row, launch_traffic="read_bytes", launch_hits="l2_hit_rate"),
            *(
                summary.say("launch_try", advice=summary.message(one))
                for one in advice
                if one["launch"] == row["launch"]
            ),
        ]
        yield Section(summary.say("launch_heading", **row), [line for line in lines if line])
    if rest := launches[_IN_FULL:]:
        rows = [
            [
                str(row["op_name"])[:70],
                duration(row["duration_ns"]),
                f"{_bound(summary, row)} {_clock(summary, row)}".strip(),
            ]
            for row in rest[:_SHOWN]
        ]
        rows += [[summary.say("summary_more", count=len(rest) - _SHOWN), "", ""]] if len(rest) > _SHOWN else []
        yield Section(summary.say("launch_others"), rows=rows, figures=[False, True, False])


def launch_gaps(summary: Summary) -> list[str]:
    """What a profile of `msprof op` lacks, though every file of it was read."""
    if not (launches := summary.rows("launches")):
        return []
    count = sum(row["pipe_share"] is None for row in launches)
    return [*[summary.say("launch_no_counters", count=count)] * (count > 0), *_unknown_chip(summary)]


def _clock(summary: Summary, row: Row) -> str:
    is_slow = row["mhz"] and row["mhz"] < (row.get("rated_mhz") or 0)
    return summary.say("launch_clock", **row) if is_slow else ""


def _known(summary: Summary, row: Row, **sentences: str) -> str:
    """The sentences whose figure is known. Each argument is a message's key and that figure's column."""
    return " ".join(summary.say(key, **row) for key, column in sentences.items() if row[column] is not None)


def _bound(summary: Summary, row: Row) -> str:
    return summary.say(f"bound_{row['bound']}") if row["bound"] else "?"


def _unknown_chip(summary: Summary) -> list[str]:
    return [] if summary.rows("known_chip") else [summary.hint("roofline_no_chip")]
