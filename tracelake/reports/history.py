"""What the other runs of its lake say of one run."""

from collections.abc import Iterator
from contextlib import suppress

from tracelake.errors import QueryError
from tracelake.lake.overview import published_rows
from tracelake.messages import catalogue, render
from tracelake.reports.section import Section
from tracelake.reports.summary import Row, Summary

_SHOWN = 3


def history_sections(summary: Summary) -> Iterator[Section]:
    if lines := list(history(summary)):
        yield Section(summary.say("fleet_history"), lines)


def history(summary: Summary) -> Iterator[str]:
    """From the tables over all runs as they were last written, which are of each run's newest version."""
    lake, version = summary.session.lake, summary.version
    unusual, devices = (published_rows(lake, table) for table in ("slower_than_usual", "device_history"))
    if not (unusual and devices) or lake.version_numbers(version.run)[-1:] != [version.number]:
        return
    # They are only a copy, which the next write or `gc` repairs.
    with suppress(QueryError):
        for row in summary.session.records(f"{unusual} WHERE run = $run LIMIT {_SHOWN}", {"run": version.run}):
            yield unusual_sentence(row, summary.language)
        suspects = f"""
            SELECT rank, past.* FROM ({devices} WHERE is_suspect) AS past
            JOIN ranks ON past.device = ranks.device AND past.host IN (ranks.host, ranks.host || ' (' || host_id || ')')
            ORDER BY excess DESC NULLS LAST, rank LIMIT {_SHOWN}"""
        for row in summary.session.records(suspects):
            why = suspect_sentence(row | {"topic": "device"}, summary.language)
            yield f"{summary.say('fleet_rank_on_suspect', **row)} {why}"


def unusual_sentence(row: Row, language: str) -> str:
    """Of a row of `slower_than_usual`."""
    subject = "operator" if row["op_type"] else "kernels"
    keys = [f"fleet_{subject}_since" if row["earlier_software"] else f"fleet_{subject}_unusual"]
    keys += ["fleet_check_device"] * (keys == ["fleet_kernels_unusual"])
    keys += ["fleet_maybe_more_work"] * (not row["is_fixed_work"])
    return " ".join(render(key, row, language) for key in keys)


def suspect_sentence(row: Row, language: str) -> str:
    """Of a row of `device_history`, `host_history` or `link_history`, with its `topic`."""
    has_turned = row["suspect_runs"] < row["runs"]
    applies = {
        f"fleet_{row['topic']}": True,
        "fleet_slow_by" if row["excess"] is not None else "fleet_slow": True,
        "fleet_since" if has_turned else "fleet_throughout": True,
        "fleet_named" if row["named_runs"] else "fleet_never_named": True,
        "fleet_last_sound": has_turned and row["last_sound_run"],
        "fleet_guessed_host": row["is_host_guessed"],
    }
    facts = row | {"what": slow_part(row["cause"], language)}
    return " ".join(render(key, facts, language) for key, holds in applies.items() if holds)


def slow_part(cause: str, language: str) -> str:
    """A model of the user's may give a cause of its own."""
    return render(key, {}, language) if (key := f"fleet_cause_{cause}") in catalogue() else cause
