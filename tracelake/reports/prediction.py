"""What the execution graph predicts and what it rests on, in sentences."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from tracelake.reports.lead import unread_traces
from tracelake.reports.summary import Summary

if TYPE_CHECKING:
    from tracelake.diagnosis.prediction import Prediction

# Bounds closer than this share of the capture print as one figure.
_NOTABLE = 0.005


def prediction_sentences(summary: Summary, prediction: "Prediction") -> Iterator[str]:
    captured, predicted, low, high = vars(prediction).values()
    if predicted is not None:
        share = abs(predicted - captured) / max(captured, 1)
        key = "whatif_shorter" if predicted < captured else "whatif_longer" if predicted > captured else "whatif_same"
        yield summary.say(key, captured_ns=captured, predicted_ns=predicted, share=share)
        if high - low > _NOTABLE * captured:
            yield summary.say("whatif_bounds", low_ns=low, high_ns=high)
    yield from graph_basis(summary)
    yield from unread_traces(summary)


def graph_basis(summary: Summary) -> Iterator[str]:
    """Which kinds of edge were recorded, inferred or missing."""
    for row in summary.rows("graph_basis"):
        if not row["is_trusted"]:
            unrecorded = summary.rows("unrecorded_graphs")
            yield (
                summary.say("graphs_unrecorded", **unrecorded[0])
                if unrecorded
                else summary.say("explain_withheld", **row)
            )
            continue
        applies = {
            "basis_graph": True,
            "basis_no_host": row["ranks_without_host"],
            "basis_summaries": row["ranks_without_kernels"],
            "basis_stream_waits": row["inferred_stream_waits"],
            "basis_host_waits": row["inferred_host_waits"],
            "basis_meeting_kernels": row["meeting_kernels"],
            "basis_absent": row["absent_ns"],
        }
        yield " ".join(summary.say(key, **row) for key, holds in applies.items() if holds)
