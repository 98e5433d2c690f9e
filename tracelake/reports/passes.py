"""A server's passes and its experts, on the first screen."""

from collections.abc import Iterator

from tracelake.messages import duration, percent
from tracelake.reports.lead import NOTABLE
from tracelake.reports.section import Section
from tracelake.reports.summary import Row, Summary

# Routing is random, so even experts differ by this much.
_EVEN_LOAD = 1.1


def pass_sections(summary: Summary) -> Iterator[Section]:
    if kinds := summary.rows("ordered_pass_kinds"):
        head = [
            summary.say(f"passes_{name}") for name in ("kind", "count", "tokens", "median", "p99", "between", "share")
        ]
        rows = [head, *(_kind_row(summary, kind) for kind in kinds)]
        yield Section(summary.say("passes_heading"), rows=rows, figures=[False, *[True] * 6])
        main = next((kind for kind in kinds if kind["phase"] != "dummy"), kinds[0])
        if lines := list(_anatomy(summary, main)):
            yield Section(summary.say("passes_anatomy", kind=_label(summary, main)), lines)
    if lines := list(_experts(summary)):
        yield Section(summary.say("passes_experts"), lines)


def _label(summary: Summary, kind: Row) -> str:
    words = [kind["phase"] or "forward", kind["mode"], kind["is_cut"] and "cut"]
    return ", ".join(summary.say(f"value_{word}") for word in words if word)


def _kind_row(summary: Summary, kind: Row) -> list[str]:
    sizes = dict.fromkeys(f"{kind[end]:,}" for end in ("least_tokens", "most_tokens") if kind[end] is not None)
    times = ("?" if kind[name] is None else duration(kind[name]) for name in ("median_ns", "p99_ns", "between_ns"))
    return [_label(summary, kind), f"{kind['passes']:,}", "-".join(sizes) or "?", *times, percent(kind["share"] or 0)]


def _anatomy(summary: Summary, kind: Row) -> Iterator[str]:
    if kind["layers"]:
        yield summary.say("passes_parts", **kind)
    if roles := summary.rows("layer_roles", phase=kind["phase"], notable=NOTABLE):
        parts = (f"{summary.say('role_' + row['role'])} {duration(row['mean_ns'])}" for row in roles)
        yield summary.say("passes_layer", roles=", ".join(parts))
    yield from (summary.say("passes_idle_workers", **row) for row in summary.rows("idle_workers"))
    yield from (summary.say("passes_unasked", **row) for row in summary.rows("unasked_time"))


def _experts(summary: Summary) -> Iterator[str]:
    for row in summary.rows("expert_waiting", notable=NOTABLE):
        whose = (
            "passes_peers_unseen"
            if row["is_alone"]
            else "passes_late_rank"
            if row["is_one_late"]
            else "passes_no_late_rank"
        )
        yield f"{summary.say('passes_expert_waiting', **row)} {summary.say(whose, **row)}"
    for row in summary.rows("expert_balance"):
        yield summary.say("passes_expert_balance" if row["most_load"] > _EVEN_LOAD else "passes_experts_even", **row)
