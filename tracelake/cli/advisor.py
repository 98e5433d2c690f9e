from pathlib import Path
from typing import Any

import click

import tracelake
from tracelake.api.building import BuildOptions, versions_of
from tracelake.api.reading import Run
from tracelake.cli.building import build_options, print_sections
from tracelake.cli.options import PARTLY_READ, format_option, lake_option, language_option
from tracelake.cli.output import print_errors, print_records, printable, to_json
from tracelake.errors import LakeError, UsageError
from tracelake.exports.files import check_output, check_outside
from tracelake.lake.lake import Lake
from tracelake.lake.manifest import Version
from tracelake.reports.advice import check_sections, finding_sections, translated
from tracelake.reports.lead import unread_traces
from tracelake.reports.performance import launch_gaps, launch_sections, performance_sections
from tracelake.reports.section import Section
from tracelake.reports.summary import Summary

_MODES = ("all", "schedule", "computation")
_CSV_COLUMNS = ("position", "rule", "severity", "rank", "ranks", "subject", "gain_ns", "share", "cost_ns")
_SENTENCES = ("message", "evidence", "action", "source")

Tables = dict[str, list[dict[str, Any]]]


@click.command("advisor", context_settings={"help_option_names": ["-h", "-H", "--help"]})
@click.argument("words", metavar="[all|schedule|computation] [RUN]", nargs=-1)
@click.option("-d", "--profiling_path", "path", metavar="DIR", help="The dumps, in place of RUN.")
@click.option("-bp", "--benchmark_profiling_path", "base", metavar="DIR", help="Also compare with these dumps.")
@click.option("-o", "--output", "--output_path", "output", metavar="PATH", help="Also write a workbook here.")
@click.option("--top", type=click.IntRange(0), default=8, show_default=True, help="Findings shown in full.")
@click.option("-l", "--language", "peer_language", type=click.Choice(["cn", "en"]), help="The same as --lang.")
@click.option("--agent", is_flag=True, help="The same as --format json.")
@click.option("--force", "--debug", is_flag=True, expose_value=False, help="Have no effect.")
@click.option(
    *("-cv", "--cann_version", "-tv", "--torch_version", "-pt", "--profiling_type"),
    expose_value=False,
    multiple=True,
    help="Have no effect: the dump says what it is, and every rule is tried.",
)
@build_options
@lake_option
@format_option
@language_option
def command(words: tuple[str, ...], options: BuildOptions, location: str, form: str, **flags: Any) -> None:
    """Say what to change, ranked by the time that it saves. RUN is a RUN[@VERSION] or a path to dumps."""
    has_mode = bool(words) and words[0] in _MODES and (len(words) > 1 or bool(flags["path"]))
    mode, subjects = words[0] if has_mode else "all", [*words[has_mode:], *filter(None, [flags["path"]])]
    if len(subjects) != 1:
        raise UsageError(f"give one RUN, or -d DIR, after one of {', '.join(_MODES)} if you like")
    language = {"cn": "zh", "en": "en"}.get(flags["peer_language"], flags["language"])
    form = "json" if flags["agent"] else form
    subjects += filter(None, [flags["base"]])
    output = Path(flags["output"]).expanduser() if flags["output"] else None
    if output:
        check_outside(output, *(subject for subject in subjects if Path(subject).is_dir()))
    lake, versions, errors = versions_of(subjects, location, options, are_paths=bool(flags["path"]))
    if output:
        check_output(output, lake, *versions)
    version = _advised(lake, versions[0], options, is_pinned="@" in subjects[0])
    with Run(lake, version).summary(language) as summary:
        tables = _tables(summary, mode)
        if form == "table":
            _print(summary, tables, mode, flags["top"])
    if flags["base"]:
        tables |= _compared(lake, versions[1], version, language if form == "table" else None)
    if form == "json":
        click.echo(to_json(tables))
    elif form == "csv":
        print_records(tables["findings"], form, columns=[*_CSV_COLUMNS, *_SENTENCES])
    if output:
        click.echo(f"wrote {printable(str(_write(tables, output)))}", err=True)
    if errors:
        print_errors(errors)
        raise SystemExit(PARTLY_READ)


def _advised(lake: Lake, version: Version, options: BuildOptions, *, is_pinned: bool) -> Version:
    """The version to read: a run is rebuilt if settings are given."""
    if options.choices.values or options.choices.models_folder is not None:
        if is_pinned and version.number != lake.version(version.run).number:
            raise UsageError(f"{version.run}@{version.number} is an earlier version, which cannot be built again")
        with options.builder(lake) as builder:
            version = builder.rebuild(version.run).version
    if error := version.tables["rule_checks"].error:
        raise LakeError(f"{version.run}: the advice could not be built ({error}); see the table problems")
    return version


def _tables(summary: Summary, mode: str) -> Tables:
    checks = [row for row in summary.ordered("rule_checks", "rule") if mode in ("all", row["area"])]
    checks.sort(key=lambda row: (row["area"] is None, row["area"]))
    rules = {row["rule"] for row in checks}
    tables = {
        "findings": [translated(summary, row) for row in summary.ordered("findings") if row["rule"] in rules],
        "rule_checks": [row | {"message": summary.message(row)} for row in checks],
    }
    if mode != "schedule":
        tables["model_performance"] = summary.rows("model_performance")
        tables["roofline"] = summary.rows("ordered_roofline")
        tables["operator_profiles"] = summary.ordered("operator_profiles", "launch")
        tables["operator_advice"] = [row | {"message": summary.message(row)} for row in summary.rows("operator_advice")]
    return tables


def _print(summary: Summary, tables: Tables, mode: str, top: int) -> None:
    if summary.kind == "operator_profile":
        gaps = [Section(summary.say("summary_problems"), lines)] if (lines := launch_gaps(summary)) else []
        print_sections(summary.title(), [*launch_sections(summary), *gaps])
        return
    version, findings = summary.version, tables["findings"]
    first_look = list(unread_traces(summary))
    sections = [
        *([Section(summary.say("summary_problems"), first_look)] if first_look else ()),
        *finding_sections(summary, findings, top),
        *(performance_sections(summary) if mode != "schedule" else ()),
        *check_sections(summary, tables["rule_checks"]),
    ]
    print_sections(summary.say("advisor_title", run=version.run, version=version.number, count=len(findings)), sections)


def _compared(lake: Lake, base: Version, new: Version, language: str | None) -> Tables:
    """The change from a baseline, which is also printed if a language is given."""
    comparison = tracelake.compare(Run(lake, base), Run(lake, new), parts={"kernel", "api"}).compared
    if language:
        click.echo()
        print_sections(comparison.title(language), comparison.sections(language))
    return {f"compare_{name}": rows.to_dicts() for name, rows in comparison.tables.items()}


def _write(tables: Tables, output: Path) -> Path:
    import polars as pl

    from tracelake.exports.xlsx import workbook_path, write_workbook

    sheets = {name: pl.DataFrame(rows, infer_schema_length=None) for name, rows in tables.items() if rows}
    return write_workbook(sheets, workbook_path(output, "mstt_advisor"))
