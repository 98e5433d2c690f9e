"""The one screen that `tracelake run` ends with."""

from collections.abc import Callable, Iterator

from tracelake.messages import duration, percent, size
from tracelake.reports.advice import top_findings
from tracelake.reports.history import history_sections
from tracelake.reports.lead import lead
from tracelake.reports.passes import pass_sections
from tracelake.reports.performance import launch_gaps, launch_sections
from tracelake.reports.remarks import accuracy_sections, memory_sections, next_for_dumps
from tracelake.reports.section import Section, shortened
from tracelake.reports.summary import Summary

_SHOWN = 5
_BAR_WIDTH = 24


def screen(summary: Summary) -> Iterator[Section]:
    parts = {"profile": SECTIONS, "operator_profile": _OPERATOR_SECTIONS}.get(summary.kind, _DUMP_SECTIONS)
    return (section for part in parts for section in part(summary))


def _verdict(summary: Summary) -> Iterator[Section]:
    lines = lead(summary)
    yield Section(summary.say("summary_verdict"), lines or [summary.say("summary_verdict_unknown")])


def _step_time(summary: Summary) -> Iterator[Section]:
    parts, waiting = (
        ("computing", "kernel_waiting", "communication", "free", "preparing"),
        summary.rows("waiting_share"),
    )
    for mean in summary.rows("mean_step"):
        rows = []
        for part in (part for part in parts if mean[part] is not None and mean["step_ns"]):
            share = mean[part] / mean["step_ns"]
            remark = "".join(summary.say(row["message_key"], **row) for row in waiting if part == "communication")
            bar = "█" * round(_BAR_WIDTH * share)
            rows.append(
                [summary.say(f"summary_{part}"), duration(mean[part]), percent(share), f"{bar} {remark}".strip()]
            )
        yield Section(summary.say("summary_time", **mean), rows=rows, figures=[False, True, True, False])


def _iterations(summary: Summary) -> Iterator[Section]:
    """A graph's training trace times its steps even where there are no kernels."""
    for mean in () if summary.version.tables["step_times"].rows else summary.rows("mean_iteration"):
        parts = (part for part in ("augmentation", "passes", "aggregation") if mean[part] is not None)
        rows = [[summary.say(f"summary_{part}"), duration(mean[part])] for part in parts]
        yield Section(summary.say("summary_iterations", **mean), rows=rows, figures=[False, True])


def _links(summary: Summary) -> Iterator[Section]:
    links = summary.rows("links")
    rows = [
        [
            f"{link['src_rank']} -> {'?' if link['dst_rank'] is None else link['dst_rank']}",
            str(link["transport"]),
            f"{link['gb_per_s']:.1f} GB/s",
            size(link["bytes"]),
            summary.say("summary_link_median", gb_per_s=link["median"]),
        ]
        for link in links
        if link["is_slow"]
    ]
    if rows:
        yield Section(summary.say("summary_links"), rows=rows, figures=[False, False, True, True, False])
    elif links:
        yield Section(
            summary.say("summary_normal_links"), [summary.say("summary_alike_links", **link) for link in links]
        )


def _operators(summary: Summary) -> Iterator[Section]:
    top = summary.rows("top_operators", count=_SHOWN)
    rows = [
        [
            shortened(str(row["op_type"]), 60),
            duration(row["total_ns"]),
            percent(row["share"] or 0),
            summary.say("summary_calls", **row),
        ]
        for row in top
    ]
    if rows:
        heading = "summary_operators_by_name" if any(row["is_name"] for row in top) else "summary_operators"
        yield Section(summary.say(heading), rows=rows, figures=[False, True, True, True])


def _problems(summary: Summary) -> Iterator[Section]:
    problems = summary.rows("grouped_problems")
    lines = []
    for row in problems[: _SHOWN + 1]:
        ranks = [rank for rank in row["ranks"] if rank is not None]
        where = ", ".join(filter(None, [summary.say("summary_on_ranks", ranks=ranks) if ranks else "", row["path"]]))
        label = summary.say("value_error").lower() if row["severity"] == "error" else ""
        whose = "" if row["example"] is None else " " + summary.say("figures_of_rank", rank=row["example"])
        lines.append(": ".join(filter(None, [label, where, summary.message(row) + whose])))
    if len(problems) > len(lines):
        lines.append(summary.say("summary_more", count=len(problems) - len(lines)))
    lines += launch_gaps(summary)
    yield Section(summary.say("summary_problems"), lines or [summary.say("summary_no_problems")])


def _next(summary: Summary) -> Iterator[Section]:
    run, times = summary.version.run, "passes" if summary.is_server else "step_times"
    queries = [summary.query_of(table) for table in (times, "problems") if summary.version.filled(table)]
    flags = [f"--step {row['step']}" for row in summary.rows("slowest_steps", step=None)[:1]]
    flags += [f"--rank {row['rank']}" for row in summary.rows("culprits")[:1]]
    stories = [f"advisor {run}", f"explain {run}", *(f"explain {run} {flag}" for flag in flags)]
    yield summary.next_steps([*stories, f"report {run} -o {run}.html", *queries, "tables"])


def _next_for_launches(summary: Summary) -> Iterator[Section]:
    yield summary.next_steps(map(summary.query_of, ("operator_cores", "operator_pipes", "operator_paths", "roofline")))


SECTIONS: tuple[Callable[[Summary], Iterator[Section]], ...] = (
    _verdict,
    history_sections,
    top_findings,
    pass_sections,
    _step_time,
    _iterations,
    _links,
    _operators,
    memory_sections,
    _problems,
    _next,
)
_DUMP_SECTIONS = (accuracy_sections, memory_sections, _problems, next_for_dumps)
_OPERATOR_SECTIONS = (launch_sections, _problems, _next_for_launches)
