import json
import re
import shlex
import shutil
from string import Formatter

import pytest
from browser import settled
from support import copy, records, rows, run, small_job, tracelake

from tracelake.lake.lake import Lake
from tracelake.lake.query import Session
from tracelake.messages import catalogue
from tracelake.reports.html import kept
from tracelake.reports.html.figures import result_of
from tracelake.reports.html.sections import Figure, sections
from tracelake.reports.html.sources import RowSource
from tracelake.simulation import Fault

HOSTILE = "</script><img src=x onerror=alert(1)><a href='//x'>&lt;%{y}"
CHINESE = re.compile(r"[\u4e00-\u9fff]")


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    """`job-1` is healthy and `job-2` has a slow rank 2. Both have 20 ranks, and a costliest operator with a hostile name."""
    root = tmp_path_factory.mktemp("jobs")
    for name, faults in {"job-1": (), "job-2": (Fault("compute", rank=2, factor=2),)}.items():
        for file in small_job(root / name, dp=20, faults=faults).rglob("kernel_details.csv"):
            file.write_text(file.read_text().replace("MatMulV3", HOSTILE))
        run(root / name, root / "lake")
    return root / "lake"


@pytest.fixture(scope="module")
def sample_page(browse, sample_report):
    return browse(sample_report)


@pytest.fixture(scope="module")
def chinese_report(lake):
    tracelake("report", "job-2", "-o", lake.parent, "--lake", lake, "--lang", "zh", "--ranks", "19")
    return lake.parent / "job-2.html"


def traces(page, figure):
    """What Plotly was given to draw."""
    return page.eval_on_selector(f"#figure-{figure} .js-plotly-plot", "plot => plot.data")


def choose(page, within, **choices):
    for name, label in choices.items():
        page.select_option(f"{within} select[name={name}]", label=label)
        page.wait_for_selector("[aria-busy=true]", state="detached")


def column(page, figure, place):
    return page.locator(f"#figure-{figure} tbody td:nth-child({place})").all_text_contents()


def embedded(path):
    """The page's words, and its figures by id."""
    data = json.loads(re.search(r'id="data">(.*?)</script>', path.read_text(), re.S)[1])
    return data["words"], {figure["id"]: figure for section in data["sections"] for figure in section["figures"]}


def test_the_first_screen_names_the_culprit_and_its_cost(sample_page, sample_lake):
    [(share,)] = rows(sample_lake, "SELECT lost_ns / captured_ns FROM run_health")
    assert sample_page.inner_text("h1") == "Rank 5 holds the job back."
    assert float(sample_page.inner_text(".facts dd").rstrip("%")) == pytest.approx(100 * share, abs=0.5)
    [(finding,)] = rows(sample_lake, "SELECT message FROM findings WHERE position = 1")
    assert sample_page.inner_text(".panels li span") == finding
    assert sample_page.evaluate("document.querySelector('header').getBoundingClientRect().bottom + scrollY") < 900


def test_cluster_figures_agree_with_sql(sample_page, sample_lake):
    computing, *others = traces(sample_page, "step_time")
    means = rows(
        sample_lake, "SELECT avg(computing_ns) / 1e6, avg(step_ns) / 1e6 FROM step_times GROUP BY rank ORDER BY rank"
    )
    assert computing["y"] == pytest.approx([mean for mean, _ in means])
    assert [sum(parts) for parts in zip(*(t["y"] for t in [computing, *others]), strict=True)] == pytest.approx(
        [step for _, step in means]
    )
    assert all(max(line) == line[5] for line in traces(sample_page, "rank_steps")[0]["z"])

    choose(sample_page, "#figure-matrix", measure="Data moved", transport="RDMA")
    drawn = {
        (cell["src_rank"], cell["dst_rank"]): cell["bytes"]
        for line in traces(sample_page, "matrix")[0]["customdata"]
        for cell in line
        if cell
    }
    links = rows(
        sample_lake,
        "SELECT src_rank, dst_rank, sum(bytes) FROM communication_matrix WHERE transport = 'RDMA' GROUP BY ALL",
    )
    assert drawn == {(src, dst): moved for src, dst, moved in links} != {}


def test_the_drill_down_follows_clicks_and_agrees_with_sql(sample_page, sample_lake):
    page = sample_page
    page.click("#evidence")
    assert page.input_value("#drill select[name=rank]") == "5 (at fault)"
    for rank, step in [(5, 2), (1, 3)]:
        page.click(f"#figure-hosts .tiles button:text-is('{rank}')")
        page.wait_for_selector("[aria-busy=true]", state="detached")
        choose(page, "#drill", step=str(step))
        where = f"rank = {rank} AND step = {step}"
        own, peer = traces(page, "drill_step")[0]["customdata"]
        # Ranks 0 to 3 are one stage and 4 to 7 the other.
        assert (own["rank"], own["step"], peer["rank"] // 4) == (rank, step, rank // 4)
        assert peer["rank"] not in (5, rank)
        spans = [span for span in traces(page, "drill_timeline")[0]["customdata"] if span["rank"] == rank]
        [kernels] = rows(
            sample_lake, f"SELECT count(*), sum(duration_ns) FROM kernels WHERE {where} AND NOT is_communication"
        )
        assert (sum(span["calls"] for span in spans), sum(span["duration_ns"] for span in spans)) == kernels
        costliest = f"SELECT op_type, sum(duration_ns) / 1e6 FROM kernels WHERE {where} AND NOT is_communication GROUP BY 1 ORDER BY 2 DESC LIMIT 10"
        operators = rows(sample_lake, costliest)
        assert traces(page, "drill_operators")[0]["x"] == pytest.approx([ms for _, ms in operators])
        [(ratio,)] = rows(
            sample_lake,
            f"SELECT sum(aic_mac_ratio * aic_ns) / sum(aic_ns) FROM kernels WHERE {where} AND op_type = $op",
            op=operators[0][0],
        )
        assert traces(page, "drill_pipes")[0]["z"][0][0] == pytest.approx(100 * ratio, rel=1e-4)
        calls = column(page, "drill_calls", 1)
        assert "aclnnMatmul" in calls
        assert "Synchronize" not in calls[0]

    cells = page.locator("#figure-rank_steps .nsewdrag")
    box = cells.bounding_box()
    cells.click(position={"x": box["width"] * 6.5 / 8, "y": box["height"] / 2}, force=True)
    page.wait_for_selector("#drill select[name=rank] option:checked:text-is('6')", state="attached")
    assert page.input_value("#drill select[name=step]") == "2"
    assert page.complaints == []


def test_rankings_sort_and_search(sample_page, sample_lake):
    sample_page.click("#figure-operator_types th button:text-is('Calls')")
    most = rows(sample_lake, "SELECT calls FROM operator_ranking ORDER BY calls DESC LIMIT 10")
    assert column(sample_page, "operator_types", 4) == [f"{calls:,}" for (calls,) in most]
    sample_page.fill("#figure-operator_types input", "flashatt")
    assert sorted(column(sample_page, "operator_types", 1)) == ["FlashAttentionScore", "FlashAttentionScoreGrad"]


def test_the_sql_shown_is_copied_and_the_page_may_fetch_nothing(sample_page):
    sample_page.evaluate(
        "addEventListener('copy', event => { window.copied = event.clipboardData.getData('text/plain') })"
    )
    sample_page.click("#figure-step_time summary")
    sample_page.click("#figure-step_time button:text-is('Copy SQL')")
    assert sample_page.evaluate("window.copied") == sample_page.text_content("#figure-step_time pre")
    assert sample_page.get_attribute("meta[http-equiv]", "content").startswith("default-src 'none';")


def test_names_stay_text_and_the_page_says_what_it_left_out(browse, chinese_report, tmp_path):
    page = browse(chinese_report)
    assert column(page, "operator_types", 1)[0] == HOSTILE
    assert page.text_content("#figure-drill_operators .ytick").startswith("</script><img src=x")
    page.locator("#figure-drill_operators .bars .point").first.hover(force=True)
    assert HOSTILE in page.text_content("#figure-drill_operators .hovertext")
    assert page.locator("img, svg a").count() == 0

    held = page.locator("#drill select[name=rank] option").all_text_contents()
    assert "19" in held
    left_out = next(rank for rank in range(3, 20) if str(rank) not in held)
    page.click(f"#figure-hosts .tiles button:text-is('{left_out}')")
    hint = page.inner_text("#drill .shared output")
    tracelake(*shlex.split(hint[hint.index("tracelake report") :])[1:], "-o", tmp_path)
    assert left_out in embedded(tmp_path / "job-2.html")[1]["drill_menu"]["columns"]["rank"]["values"]
    assert "profile_memory=True" in page.inner_text("#memory .absent")

    # What has no Chinese in it is a name, never a phrase.
    texts = page.locator(
        "h1, h2, h3, th, dt, nav a, .note, .story p, .panels li span, .absent, .g-xtitle, .g-ytitle"
    ).all_text_contents()
    assert [text for text in texts if " " in text.strip() and not CHINESE.search(text)] == []
    assert page.complaints == []


def test_each_figure_s_sql_gives_its_rows_in_a_lake_of_several_runs(chinese_report, lake):
    _, figures = embedded(chinese_report)
    with Session(Lake(lake)) as session:
        for name, figure in figures.items():
            found = session.frame(figure["sql"]).head(figure["limit"])
            for column in (column for column in found if column.dtype.is_numeric()):
                expected = [value and pytest.approx(value, rel=1e-6) for value in column]
                assert figure["columns"][column.name]["values"] == expected, name


def test_a_copied_command_runs_as_it_is_and_follows_the_menus(sample_page):
    choose(sample_page, "#figure-matrix", transport="HCCS")
    command = sample_page.get_attribute("#figure-matrix details button >> nth=1", "data-copy")
    printed = json.loads(tracelake(*shlex.split(command)[1:], "--format", "json").stdout)
    assert {(row["group_name"], row["transport"]) for row in printed} == {("all_groups", "HCCS")}


def test_comparison_and_index(browse, lake, chinese_report):
    printed = tracelake("compare", "job-1", "job-2", "--lake", lake, "-o", lake.parent / "compared.html").stdout
    assert "changed most on rank 2, from" in " ".join(printed.split())
    page = browse(lake.parent / "compared.html")
    (before,), (after,) = rows(lake, "SELECT avg(step_ns) / 1e6 FROM step_times GROUP BY run ORDER BY run")
    [causes] = traces(page, "causes")
    assert page.inner_text(".tag") == "Slower"
    assert causes["customdata"][0]["cause"] == HOSTILE
    assert causes["x"][-1] == pytest.approx(after - before, rel=1e-3)
    assert "changed most on rank 2, from" in page.inner_text(".story")
    assert (column(page, "rank_changes", 1)[0], column(page, "rank_changes", 2)[0]) == ("2", HOSTILE)

    tracelake("report", "--lake", lake, "-o", lake.parent)
    page = browse(lake.parent / "index.html")
    assert page.inner_text("h1") == "1 of 2 runs has a fault, and 1 became slower."
    assert page.eval_on_selector_all("#figure-runs a", "links => links.map(a => a.href)") == [chinese_report.as_uri()]
    assert [row["run"] for row in traces(page, "trend")[0]["customdata"]] == ["job-1", "job-2"]


def test_real_dumps(browse, corpus, tmp_path):
    lake = tmp_path / "lake"
    for name in ("torch-db-level1", "opprof-910b2-matmul"):
        run(corpus / name, lake, "--soc", "910B2")
        assert tracelake("report", name, "--lake", lake, "-o", tmp_path).stderr == ""

    page = browse(tmp_path / "torch-db-level1.html")
    assert page.inner_text(".tag") == "Cannot tell"
    for rank, computing in rows(lake, "SELECT rank, computing_ns FROM step_times WHERE step IS NOT NULL"):
        choose(page, "#drill", rank=str(rank))
        assert traces(page, "drill_step")[0]["x"][0] == pytest.approx(computing / 1e6)
    roof, *_ = traces(page, "roofline")
    assert (roof["y"][-1],) in [
        pytest.approx(peak) for peak in rows(lake, "SELECT peak_tflops FROM roofline WHERE peak_tflops > 0")
    ]
    assert page.complaints == []

    page = browse(tmp_path / "opprof-910b2-matmul.html")
    assert page.inner_text("h1").startswith("biu_cube_matmul_kernel_mix_aic takes 160 µs")
    choose(page, "#figure-cores", measure="Duration")
    cubes = records(lake, "SELECT duration_ns FROM operator_cores WHERE core = 'cube0' ORDER BY block")
    assert traces(page, "cores")[0]["z"][0] == pytest.approx([core["duration_ns"] / 1e3 for core in cubes])
    assert traces(page, "core_pipes") and traces(page, "core_paths")
    words, figures = embedded(tmp_path / "opprof-910b2-matmul.html")
    assert {f"column_{name}" for figure in figures.values() for name in figure["columns"]} - words.keys() <= {
        "column_leads_to"
    }


def test_a_link_slow_in_one_step_stands_out_and_opens_that_step(browse, tmp_path):
    faults = (Fault("link", rank=3, peer=2, factor=8, steps=(7,)),)
    run(small_job(tmp_path / "job", tp=2, dp=2, steps=9, faults=faults), tmp_path / "lake")
    tracelake("report", "job", "--lake", tmp_path / "lake", "-o", tmp_path)
    page = browse(tmp_path / "job.html")
    cells = [cell for line in traces(page, "matrix")[0]["customdata"] for cell in line if cell and cell["gb_per_s"]]
    slowest, second, *_ = sorted(cells, key=lambda cell: cell["gb_per_s"])
    assert (slowest["src_rank"], slowest["dst_rank"], slowest["is_marked"]) == (3, 2, True)
    assert slowest["gb_per_s"] < second["gb_per_s"] / 2

    grid = page.locator("#figure-matrix .nsewdrag")
    box = grid.bounding_box()
    place = {"x": box["width"] * 2.5 / 4, "y": box["height"] * 3.5 / 4}
    grid.click(position=place, force=True)
    page.wait_for_url("**#drill?rank=3&step=7")
    page.reload()
    assert settled(page).input_value("#drill select[name=step]") == "7 (at fault)"
    page.go_back()
    assert page.url == (tmp_path / "job.html").as_uri()


def test_a_file_holds_and_explains_every_accused_rank_and_step(tmp_path):
    once = {10: 2, 3: 8, 7: 5}
    faults = [Fault("compute", rank=rank, factor=2, steps=(step,)) for rank, step in once.items()]
    job = small_job(tmp_path / "job", dp=12, steps=9, faults=(Fault("compute", rank=5, factor=2.5), *faults))
    run(job, tmp_path / "lake")
    tracelake("report", "job", "--lake", tmp_path / "lake", "-o", tmp_path)
    offered = embedded(tmp_path / "job.html")[1]["drill_menu"]["columns"]
    held = list(zip(offered["rank"]["values"], offered["step"]["values"], strict=True))
    assert {step for rank, step in held if rank == 5} == set(range(1, 10))
    first_screen = (tmp_path / "job.html").read_text().partition("</header>")[0]
    for rank, step in once.items():
        assert next(pair for pair in held if pair[0] == rank) == (rank, step)
        assert f"<p>Rank {rank} takes" in first_screen
        assert f"Rank {rank} in step {step}</a>" in first_screen


def test_real_dumps_with_a_nan_or_a_cut_file_are_never_green(corpus, tmp_path):
    lake = tmp_path / "lake"
    run(corpus / "probe-tp2/nan", lake, "--name", "diverged")
    cut = copy(corpus / "probe-tp2/subtle", tmp_path / "cut")
    for file in cut.glob("step1/*/dump.json"):
        file.write_bytes(file.read_bytes()[:20_000])
    tracelake("compare", "diverged", cut, "--lake", lake, "-o", tmp_path / "compared.html", status=3)
    assert re.search(r"<h1[^>]*>[^<]*dump\.json", (tmp_path / "compared.html").read_text())

    tracelake("report", "diverged", "--lake", lake, "-o", tmp_path)
    page = (tmp_path / "diverged.html").read_text()
    assert '<header id="overview" class="bad">' in page
    assert "Profile with" not in page[: page.index("<script")]
    tracelake("report", "--lake", lake, "-o", tmp_path)
    assert set(embedded(tmp_path / "index.html")[1]["runs"]["columns"]["verdict"]["words"]) == {"nan", "unread"}


def test_every_title_and_column_has_words(sample_report):
    declared = [section for page in ("run", "comparison", "index") for section in sections(page)]
    figures = [figure for section in declared for figure in section.figures if figure.chart != "menu"]
    keys = {f"section_{section.id}" for section in declared} | {f"figure_{figure.id}" for figure in figures}
    keys |= {figure.capture for figure in figures if figure.capture}
    keys |= {f"column_{name}" for figure in embedded(sample_report)[1].values() for name in figure["columns"]}
    assert keys - catalogue().keys() == {"column_is_marked", "column_leads_to"}
    assert len({figure.id for figure in figures}) == len(figures)


def test_every_message_has_chinese_with_the_same_arguments():
    def arguments(text):
        return {name for _, name, _, _ in Formatter().parse(text) if name}

    assert [key for key, texts in catalogue().items() if arguments(texts["zh"]) != arguments(texts["en"])] == []
    assert [
        key
        for key, texts in catalogue().items()
        if re.search(r"[a-z]+ [a-z]+ [a-z]+", texts["zh"]) and not CHINESE.search(texts["zh"])
    ] == []


def test_a_figure_knows_what_it_left_out_and_why_it_cannot_be_drawn(lake):
    version = Lake(lake).version("job-1")
    with Session(Lake(lake), {"job-1": None}) as session:
        source = RowSource(session.frame, version)
        cut = result_of(Figure("x", "SELECT rank FROM ranks ORDER BY rank", limit=3), source, "en")
        assert (cut.rows["rank"].to_list(), cut.row_count) == ([0, 1, 2], 20)
        assert "tracelake rebuild" in result_of(Figure("x", "FROM newer", needs=("newer",)), source, "en").absence
        with pytest.warns(UserWarning, match="the figure x is left out"):
            assert result_of(Figure("x", "SELECT rnak FROM ranks"), source, "en").is_failed


def test_wrong_calls_write_nothing(lake, tmp_path):
    output = tmp_path / "page.html"
    assert "no rank 77" in tracelake("report", "job-1", "--ranks", 77, "--lake", lake, "-o", output, status=2).stderr
    assert "job-1" in tracelake("report", "job1", "--lake", lake, "-o", output, status=2).stderr
    inside = next((lake.parent / "job-1").iterdir()) / "page.html"
    assert "input is never written" in tracelake("report", "job-1", "--lake", lake, "-o", inside, status=2).stderr
    assert not output.exists() and not inside.exists()


def test_kept_pages_go_with_their_run_and_the_index_is_never_left_stale(lake, tmp_path, monkeypatch):
    lake = shutil.copytree(lake, tmp_path / "lake", symlinks=True)
    kept.keep_pages(Lake(lake), "job-1")
    assert (lake / "index.html").exists()
    monkeypatch.setattr(kept, "INDEXED_RUNS", 1)
    kept.keep_pages(Lake(lake), "job-1")
    assert [path.relative_to(lake).as_posix() for path in lake.rglob("*.html")] == ["runs/job-1/report.html"]
    tracelake("verify", "--lake", lake)
    monkeypatch.undo()
    kept.keep_pages(Lake(lake), "job-1")
    tracelake("drop", "job-2", "--lake", lake)
    assert not (lake / "index.html").exists()
    tracelake("gc", "--lake", lake, "--drop-after", 0)
    assert list(lake.rglob("*.html")) == []
    assert tracelake("report", "--lake", lake, "-o", tmp_path).stderr == ""
    assert "The lake has no runs" in (tmp_path / "index.html").read_text()
