"""The page of a comparison of two runs of msProbe or of msMemScope."""

from tracelake.messages import render
from tracelake.reports.dump_comparison import DumpComparison
from tracelake.reports.html.comparison_page import page_of
from tracelake.reports.html.document import Overview
from tracelake.reports.html.sections import sections


def dump_comparison_page(comparison: DumpComparison, language: str = "en") -> str:
    tables = comparison.tables
    if "accuracy_summary" in tables:
        subject, is_bad = "accuracy", tables["accuracy_summary"]["differing"][0] > 0
        headline, *sentences = comparison.accuracy_sentences(language)
    else:
        subject, is_bad = "memory", not tables["leaked_blocks"].is_empty()
        headline, sentences = comparison.leak_sentence(language), []
    label = render(f"section_{subject}", {}, language)
    gaps = comparison.gap_sentences(language)
    tone = "bad" if is_bad else "unsure" if gaps else "good"
    overview = Overview(comparison.title(language), tone, label, headline, [*sentences, *gaps])
    shown = [section for section in sections("dump_comparison") if section.id == subject]
    return page_of(comparison, tables, overview, shown, language)
