import pytest
from support import build

KERNEL = {"rank": 0, "op_type": "Add", "blocks": 1, "start_ns": 0, "duration_ns": 5, "is_communication": False}
OPERATOR = {"rank": 0, "kernel_id": 9, "name": "hcom_a", "start_ns": 0, "duration_ns": 5, "is_communication": True}
LISTED = {"rank": 0, "name": "hcom_a"}
COPY = {"rank": 0, "kernel_id": 9, "name": "Memcpy", "engine": "SDMA", "link": "HCCS", "bytes": 1000}
COPY |= {"src_position": 0, "dst_position": 1, "start_ns": 0, "duration_ns": 1}
CALL = {"rank": 0, "level": "acl", "name": "aclrtMalloc"}
WHOLE = {
    "kernels": [KERNEL, KERNEL, OPERATOR],
    "api_calls": [CALL] * 9,
    "communication_tasks": [COPY],
    "reported_totals": [
        {"rank": 0, "subject": "kernel", "name": "Add", "category": "AI_CORE", "calls": 2},
        {"rank": 0, "subject": "api", "name": "aclrtMalloc", "category": "acl", "calls": 9},
    ],
    "reported_communication": [LISTED],
    "reported_transfers": [LISTED | {"bytes": 1000}],
}


@pytest.mark.parametrize(
    ("change", "noticed"),
    [
        ({}, []),
        ({"kernels": [KERNEL, OPERATOR]}, ["kernels"]),
        ({"kernels": [KERNEL] * 4 + [OPERATOR]}, ["kernels"]),
        ({"kernels": [KERNEL] * 2}, ["operators"]),
        ({"api_calls": [CALL] * 3}, ["calls"]),
        ({"communication_tasks": [COPY] * 3}, ["bytes"]),
    ],
)
def test_rows_that_are_lost_or_multiplied_are_noticed(change, noticed):
    assert [row["message_key"] for row in build("_miscounts", **WHOLE | change)] == [f"miscounted_{n}" for n in noticed]
