"""A hint on what to capture names only what the capture's own profiler has."""

import re

import pytest
from support import build

from tracelake.messages import catalogue

ASCEND = r"Level\d|(?<![a-z])npu|CANN|msprof|mstx|aic_metrics|gc_detect|sys_io|PROF_|trace_view|\.csv|\.json|--soc"
TORCH_NPU = r"torch|AiCMetrics|gc_detect|with_modules|MindSpeed"
FRAMEWORKS = TORCH_NPU + r"|Level\d|ProfilerActivity|=True|profiler\.step|trace_view|kernel_details|step_trace_time"


@pytest.mark.parametrize(
    ("form", "foreign"), [("kineto", ASCEND), ("mindspore-text", TORCH_NPU), ("msprof-db", FRAMEWORKS)]
)
def test_no_hint_names_what_the_profiler_lacks(form, foreign):
    fitting = {
        row["hint_key"]: row["fitting_key"] for row in build("_fitting_hints", ranks=[{"rank": 0, "format": form}])
    }
    hints = [key for key in catalogue() if re.match("capture_|need_|verdict_|tiling_|roofline_|no_step_marks$", key)]
    texts = {key: " ".join(catalogue()[fitting.get(key, key)].values()) for key in hints}
    assert {key: text for key, text in texts.items() if re.search(foreign, text)} == {}


@pytest.mark.parametrize(
    ("form", "activities", "key"),
    [
        ("torch-text", '["ProfilerActivity.NPU"]', "no_step_marks_without_cpu"),
        ("torch-text", '["ProfilerActivity.CPU", "ProfilerActivity.NPU"]', "no_step_marks"),
        ("msprof-text", None, "no_step_marks_msprof"),
    ],
)
def test_a_capture_without_steps_is_told_why(form, activities, key):
    metadata = [{"rank": 0, "key": "config.common_config.activities", "value": activities}]
    found = build(
        "_coverage_problems",
        ranks=[{"rank": 0, "format": form}],
        step_times=[{"rank": 0, "step_ns": 1}],
        metadata=metadata,
    )
    assert [row["message_key"] for row in found] == [key]
