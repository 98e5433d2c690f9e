"""The page of an experiment of reinforcement learning, and its part of each role's."""

from tracelake.duck import literal
from tracelake.lake.experiments import roles_of
from tracelake.lake.lake import Lake
from tracelake.lake.query import Session
from tracelake.messages import duration, percent
from tracelake.reports.experiment import ExperimentStory
from tracelake.reports.html.document import Fact, Item, Overview, Panel, document
from tracelake.reports.html.figures import Filled, fill
from tracelake.reports.html.sections import sections
from tracelake.reports.html.sources import RowSource
from tracelake.reports.summary import Summary


def experiment_page(story: ExperimentStory) -> str:
    headline, *sentences = story.lead()
    facts = [
        Fact(story.say(f"value_{phase['phase']}"), duration(phase["duration_ns"]), percent(phase["share"] or 0))
        for phase in story.phases
        if phase["round"] == 1
    ]
    problems = [Item(line) for line in story.problems()]
    panels = [Panel(story.say("summary_problems"), problems)] if problems else []
    tone = "bad" if any(phase["cause"] for phase in story.phases) else "unsure"
    overview = Overview(story.title(), tone, story.say("experiment_label"), headline, sentences, facts, panels)
    source = _source(story.session, story.name)
    return document(overview, fill(sections("experiment"), source, story.language), story.language, source)


def experiment_sections(lake: Lake, summary: Summary) -> list[Filled]:
    """For the page of one role."""
    for row in summary.rows("own_experiment"):
        if runs := roles_of(lake, row["experiment"]):
            with Session(lake, dict.fromkeys(runs)) as session:
                return fill(sections("experiment"), _source(session, row["experiment"]), summary.language)
    return []


def _source(session: Session, name: str) -> RowSource:
    return RowSource(session.frame, values={"experiment": literal(name)}, lake=session.lake.store.root)
