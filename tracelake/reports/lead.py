"""The first lines of a run's summary, story and page: who is at fault if anyone is, and what bounds the job."""

from collections.abc import Iterator

from tracelake.reports.summary import Row, Summary

_SHOWN = 5
# Less than this share of the time is not worth a sentence.
NOTABLE = 0.01
_NO_FAULT = ("healthy", "cannot_tell")


def lead(summary: Summary, change: tuple[str, ...] = ()) -> list[str]:
    """`change` follows what bounds the job. A fault, or input that is not whole, comes before both."""
    faults, limits = list(_faults(summary)), [*filter(None, [" ".join(bounds(summary))]), *change]
    is_sound = all(row["verdict"] in _NO_FAULT for row in summary.rows("run_health")) and not summary.rows("first_gap")
    return [*(limits + faults if is_sound else faults + limits), *unread_traces(summary)]


def unread_traces(summary: Summary) -> Iterator[str]:
    for row in summary.rows("unread_traces"):
        yield summary.say("first_look", **row)
        if row["slow_hosts"]:
            yield summary.say("first_look_hosts", flag=",".join(map(str, row["slow_hosts"][:_SHOWN])))


def bounds(summary: Summary) -> Iterator[str]:
    yield from (summary.say("graphs_unrecorded", **row) for row in summary.rows("unrecorded_graphs"))
    for row in summary.rows("bottleneck"):
        if row["is_other_larger"] and row["largest_kind"] == "copy":
            yield summary.say("path_copy", **row)
            continue
        applies = {
            f"path_{row['largest_kind']}": row["is_other_larger"],
            f"bottleneck_{row['bottleneck']}": row["bottleneck"],
            "bottleneck_part": row["name"],
            "bottleneck_call": row["host_call"],
            "bottleneck_line": row["host_call"] and row["source"],
            "bottleneck_waiting": row["waiting_share"],
            "evidence_profiler": row["options"],
        }
        yield from (summary.say(key, **row) for key, holds in applies.items() if holds)


def _faults(summary: Summary) -> Iterator[str]:
    for health in summary.rows("run_health"):
        culprits = summary.rows("culprits")
        is_said_below = len(culprits) == 1 or health["verdict"] in ("cannot_tell", "slow_stage")
        yield summary.message(health) + ("" if is_said_below else cost(summary, health, health))
        for host in summary.rows("slow_hosts")[:_SHOWN]:
            yield summary.message(host) + ("" if host["lost_ns"] == health["lost_ns"] else cost(summary, host, health))
        for row in culprits[:_SHOWN]:
            yield summary.message(row, "evidence") + cost(summary, row, health, is_alone=len(culprits) == 1)
        if len(culprits) > _SHOWN:
            yield summary.say("summary_more", count=len(culprits) - _SHOWN)
        # A stage's work can be moved, but not made to vanish.
        for place, stage in enumerate(summary.rows("slow_stages")[:_SHOWN]):
            if health["verdict"] == "slow_stage" or (stage["lost_ns"] or 0) > NOTABLE * health["captured_ns"]:
                is_gain = not place and stage["balanced_gain_ns"]
                yield summary.message(stage) + (" " + summary.say("explain_balanced", **stage) if is_gain else "")
        yield from (summary.say("explain_network", **row) for row in summary.rows("slow_transports"))


def cost(summary: Summary, row: Row, health: Row, *, is_alone: bool = False) -> str:
    if row["lost_ns"] is None or not health["captured_ns"]:
        return ""
    share = row["lost_ns"] / health["captured_ns"]
    if not row["lost_ns"] or (share < NOTABLE and not is_alone):
        return ""
    return " " + summary.say("explain_cost", lost_ns=row["lost_ns"], captured_ns=health["captured_ns"], share=share)
