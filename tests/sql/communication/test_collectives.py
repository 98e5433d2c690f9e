import pytest
from support import build

KEY = "5862276093215481612"


def operator(rank, duration, name="hcom_allReduce__612_0_1"):
    facts = {"kernel_id": 0, "step": 1, "start_ns": 10**9 * (rank + 1), "is_communication": True, "group_key": KEY}
    return facts | {"rank": rank, "name": name, "duration_ns": duration}


def group(members, captured):
    return [{"rank": rank, "group_key": KEY, "members": members} for rank in captured]


def split(**tables):
    return [(row["rank"], row["wait_ns"], row["transfer_ns"]) for row in build("collective_members", **tables)]


def test_the_shortest_member_stands_for_the_transfer_whatever_the_clocks_say():
    kernels = [operator(0, 100), operator(1, 30), operator(2, 70)]
    assert split(kernels=kernels, declared_groups=group([0, 1, 2], [0, 1, 2])) == [(0, 70, 30), (1, 0, 30), (2, 40, 30)]


def test_with_a_member_missing_the_links_give_the_transfer():
    tables = {"kernels": [operator(0, 100), operator(1, 90)], "declared_groups": group([0, 1, 2], [0, 1])}
    copy = {"kernel_id": 0, "name": "Memcpy", "engine": "SDMA", "link": "HCCS", "start_ns": 1, "bytes": 8}
    tasks = [
        copy | {"rank": 0, "src_position": 0, "dst_position": peer, "duration_ns": ns} for peer, ns in [(1, 5), (2, 8)]
    ]
    assert split(**tables, communication_tasks=tasks) == [(0, 92, 8), (1, 82, 8)]
    assert split(**tables) == [(0, None, None), (1, None, None)]


def test_a_send_is_paired_with_its_receive():
    kernels = [operator(0, 10, "hcom_send__612_4_1"), operator(1, 50, "hcom_receive__612_0_1")]
    assert split(kernels=kernels, declared_groups=group([0, 1], [0, 1])) == [(0, 0, 10), (1, 40, 10)]


def test_links_are_in_global_ranks_and_unmappable_ones_are_kept():
    link = {"rank": 6, "step": 1, "group_key": KEY, "src_position": 1, "bytes": 100, "transit_ns": 10}
    links = [
        link | {"dst_position": 0, "transport": "HCCS", "statistic": "total"},
        link | {"dst_position": 0, "transport": "HCCS", "statistic": "top1"},
        link | {"dst_position": 1, "transport": "LOCAL", "statistic": "total"},
    ]

    def matrix(**tables):
        return [
            (r["src_rank"], r["dst_rank"], r["bytes"], r["gb_per_s"])
            for r in build("communication_matrix", reported_links=links, **tables)
        ]

    assert matrix(declared_groups=group([2, 6], [6])) == [(6, 2, 100, 10.0)]
    assert matrix() == [(6, None, 100, 10.0)]


@pytest.mark.parametrize(("name", "transit_ns"), [("hcom_allReduce__007_0_1", 50), ("hcom_send__007_0_1", 30)])
def test_an_rdma_payload_is_in_transit_until_its_acknowledgement(name, transit_ns):
    """That is the end of the second task after it for a send, and of the fourth for a collective."""
    sizes = [1_000_000, 4, 0, 4, 0, 0]
    tasks = [
        {
            "rank": 0,
            "kernel_id": 0,
            "plane": 1,
            "src_position": 0,
            "dst_position": 1,
            "start_ns": 10 * n,
            "duration_ns": 10,
        }
        | {"bytes": size, "engine": "RDMA" if size else "LOCAL", "name": "RDMASend" if size else "Notify_Wait"}
        for n, size in enumerate(sizes)
    ]
    operator = {"rank": 0, "kernel_id": 0, "name": name, "is_communication": True, "start_ns": 0, "duration_ns": 60}
    [row] = build("link_transfers", communication_tasks=tasks, kernels=[operator])
    assert (row["bytes"], row["transit_ns"]) == (1_000_000, transit_ns)
