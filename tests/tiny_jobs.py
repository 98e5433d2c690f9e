"""The tables of jobs small enough to work out by hand."""

MS = 1_000_000


def kernel(rank, step, name, start, end, group=None):
    times = {"start_ns": round(start * MS), "duration_ns": round((end - start) * MS)}
    facts = {"name": name, "op_type": name.partition("__")[0], "group_key": group, "is_communication": bool(group)}
    return {"rank": rank, "step": step, "input_shapes": None if group else "8,8", **times, **facts}


def launched(row, at):
    """The kernel, with the time of its launch."""
    return row | {"issued_ns": round(at * MS), "issue_thread": 1}


def call(rank, name, start, end):
    """A call of the launching thread."""
    return {
        "rank": rank,
        "name": name,
        "thread": 1,
        "start_ns": round(start * MS),
        "duration_ns": round((end - start) * MS),
    }


def job(kernels, groups):
    """The tables of a job whose groups have these members."""
    kernels = [{**row, "kernel_id": n} for n, row in enumerate(sorted(kernels, key=lambda row: row["start_ns"]))]
    declared = [
        {"rank": rank, "group_key": key, "members": members} for key, members in groups.items() for rank in members
    ]
    ranks = [{"rank": rank, "format": "torch-text"} for rank in {row["rank"] for row in kernels}]
    return {"kernels": kernels, "ranks": ranks, "declared_groups": declared}


def lockstep(work, name="MatMul"):
    """In each step, each rank computes for so many ms; all then reduce for 1 ms."""
    kernels, now = [], 0
    for step, times in enumerate(work):
        end = now + max(times) + 1
        for rank, time in enumerate(times):
            kernels.append(kernel(rank, step, name, now, now + time))
            kernels.append(kernel(rank, step, f"hcom_allReduce__007_{step}_1", now + time, end, "7"))
        now = end
    return job(kernels, {"7": list(range(len(work[0])))})


def pipeline(work, turns=6, hours_apart=0):
    """Forward passes through one rank a stage. Sends name no peer, and no collective ties the stages' clocks."""
    kernels, free = [], [0] * len(work)
    for turn in range(turns):
        for rank, time in enumerate(work):
            done = free[rank] + time + 0.3 * (turn * turn % 5)
            kernels.append((rank, "MatMul", free[rank], done, None))
            free[rank] = done
            if rank + 1 < len(work):
                end = max(done, free[rank + 1]) + 1
                kernels += [
                    (rank, "hcom_send__009", done, end, "9"),
                    (rank + 1, "hcom_receive__009", free[rank + 1], end, "9"),
                ]
                free[rank] = free[rank + 1] = end
    skew = hours_apart * 3_600_000
    rows = [
        kernel(rank, 0, name, start + rank * skew, end + rank * skew, group)
        for rank, name, start, end, group in kernels
    ]
    return {**job(rows, {}), "declared_groups": []}
