"""The page of a comparison of two runs of msProbe or of msMemScope."""

from tracelake.duck import connect
from tracelake.messages import render
from tracelake.reports.dump_comparison import DumpComparison
from tracelake.reports.html.comparison_page import side_words
from tracelake.reports.html.document import Overview, document
from tracelake.reports.html.figures import fill
from tracelake.reports.html.sections import sections
from tracelake.reports.html.sources import Source


def dump_comparison_page(comparison: DumpComparison, language: str = "en") -> str:
    tables = comparison.tables
    if "accuracy_summary" in tables:
        subject, is_bad = "accuracy", tables["accuracy_summary"]["differing"][0] > 0
        headline, *sentences = comparison.accuracy_sentences(language)
    else:
        subject, is_bad = "memory", not tables["leaked_blocks"].is_empty()
        headline, sentences = comparison.leak_sentence(language), []
    label = render(f"section_{subject}", {}, language)
    overview = Overview(comparison.title(language), "bad" if is_bad else "good", label, headline, sentences)
    sides = f"{side_words(comparison.base, 'base')} {side_words(comparison.new, 'new')}"
    with connect() as connection:
        for name, rows in tables.items():
            connection.register(name, rows)
        source = Source(lambda query: connection.sql(query).pl(), printed_by=f"tracelake compare {sides} --format json")
        shown = [section for section in sections("dump_comparison") if section.id == subject]
        return document(overview, fill(shown, source, language), language)
