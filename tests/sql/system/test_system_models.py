from support import build


def sample(rank, module, metric, unit, value, time_ns=5, instance=None):
    return dict(rank=rank, module=module, metric=metric, unit=unit, value=value, time_ns=time_ns, instance=instance)  # noqa: C408


def flags(*samples):
    return [
        (flag["rank"], flag["module"], flag["kind"]) for flag in build("system_flags", system_samples=list(samples))
    ]


def test_rates_add_over_units_and_fall_into_steps():
    kernels = [{"rank": 0, "step": step, "start_ns": step * 100, "duration_ns": 100} for step in (1, 2)]
    samples = [
        sample(0, "hbm", "read_bandwidth", "bytes/s", value, time, unit)
        for time, value in [(110, 1.0), (120, 2.0), (250, 5.0), (900, 7.0)]
        for unit in "01"
    ]
    steps = build("system_steps", kernels=kernels, system_samples=samples)
    assert {row["step"]: (row["mean"], row["highest"]) for row in steps} == {1: (3, 4), 2: (10, 10), None: (14, 14)}


def test_frequency_alone_gives_nothing():
    assert build("system_summary", system_samples=[sample(0, "ai_core", "frequency", "MHz", 1800.0)]) == []


def test_saturation_counts_reads_and_writes_together_and_ignores_a_spike():
    both = [sample(0, "hbm", f"{way}_bandwidth", "bytes/s", 750e9) for way in ("read", "write")]
    spike = [sample(1, "roce", "tx_utilization", "share", 0.99 if time == 0 else 0.1, time) for time in range(10)]
    assert flags(*both, *spike) == [(0, "hbm", "saturation")]


def test_one_lossy_port_is_flagged():
    ports = [sample(2, "roce", "rx_drop_rate", "share", 0.0002 * (port == "0"), instance=port) for port in "0123"]
    assert flags(*ports, sample(3, "roce", "rx_drop_rate", "share", 0.0)) == [(2, "roce", "packet_loss")]


def test_a_device_unlike_its_peers():
    def devices(*rates):
        return flags(*(sample(rank, "hccs", "tx_bandwidth", "bytes/s", rate * 1e9) for rank, rate in enumerate(rates)))

    assert devices(10, 10.2, 4, 9.9) == [(2, "hccs", "unlike_peers")]
    assert devices(10, 10.2, 9, 9.9) == devices(10, 4) == devices(4, 4, 10, 10) == []


def test_the_chips_own_memory_peak_is_used():
    given = {"system_samples": [sample(0, "hbm", "read_bandwidth", "bytes/s", 786e9)], "ranks": [{"rank": 0}]}
    assert [[flag["kind"] for flag in build("system_flags", {"soc": soc}, **given)] for soc in ("910B4", "910B3")] == [
        ["saturation"],
        [],
    ]
