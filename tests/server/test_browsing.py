"""The served pages as a reader uses them."""

import json
import re
from urllib.parse import parse_qsl

import pytest
from browser import settled
from support import records, rows, run, small_job, tracelake

from tracelake.messages import duration
from tracelake.simulation import Fault

HOSTILE = "</script><img src=x onerror=alert(1)>&lt;'"
CHINESE = re.compile(r"[\u4e00-\u9fff]")


def address_of(page):
    return dict(parse_qsl(page.url.rpartition("?")[2]))


def facts(page, part):
    page.wait_for_selector(f".inspector[aria-busy=false] #{part}")
    texts = page.locator(f"#{part} dt, #{part} dd").all_text_contents()
    return dict(zip(texts[::2], texts[1::2], strict=True))


def find(page, name):
    page.fill("input[name=find]", name)
    page.press("input[name=find]", "Enter")
    page.wait_for_selector(".found:has-text('/')")
    return settled(page)


def length_after(page, action):
    """Of the view, once the address has taken it up."""
    before = page.url
    action()
    page.wait_for_url(lambda url: url != before)
    return int(address_of(settled(page))["until"]) - int(address_of(page)["from"])


@pytest.fixture(scope="module")
def page(browse, server):
    page = browse(f"{server}/")
    page.click("#figure-runs a:text-is('slow-rank')")
    page.wait_for_url("**/runs/slow-rank")
    return settled(page)


def test_from_the_index_to_a_culprit_s_kernel_and_back(page, sample_lake):
    page.click("#evidence")
    assert settled(page).input_value("#drill select[name=rank]") == "5 (at fault)"
    step = int(page.input_value("#drill select[name=step]").split()[0])
    page.locator("#figure-drill_operators .bars .point").first.click(force=True)
    [kernel] = records(
        sample_lake,
        f"FROM kernels WHERE rank = 5 AND step = {step} AND op_type = 'MatMulV3' ORDER BY duration_ns DESC LIMIT 1",
    )
    shown = facts(page, "span_kernel")
    assert (shown["Rank"], shown["Name"], shown["Input shapes"]) == ("5", kernel["name"], kernel["input_shapes"])
    assert address_of(page)["span"].endswith(f",{kernel['duration_ns']}")
    assert facts(page, "span_origin")["Through"] == kernel["launched_by"]
    assert float(facts(page, "span_pipes")["AIC matrix"][:-1]) == pytest.approx(100 * kernel["aic_mac_ratio"], abs=0.1)

    page.click("#span_launch tbody a >> nth=0")
    assert "MatMulV3" in page.inner_text("#span_launched")
    page.go_back()
    assert facts(page, "span_kernel") == shown
    page.reload()
    assert facts(settled(page), "span_kernel") == shown


def test_the_timeline_zooms_searches_and_tells_who_came_last(page, server, sample_lake):
    page.goto(f"{server}/runs/slow-rank#figure-drill_tracks?rank=4&step=2&ranks=4")
    canvas = settled(page).locator(".scroller canvas")
    whole = length_after(page, page.locator("#figure-drill_tracks button:text-is('Whole capture')").click)
    canvas.hover()
    assert length_after(page, lambda: page.keyboard.press("w")) == pytest.approx(whole / 1.4, rel=0.01)
    page.keyboard.down("Control")
    assert length_after(page, lambda: page.mouse.wheel(0, -100)) < whole / 1.8
    page.keyboard.up("Control")

    # The step's track is the first.
    canvas.click(position={"x": 600, "y": 30})
    assert facts(page, "span_step")["Step"] == "2"

    [(name, collective_id)] = rows(
        sample_lake, "SELECT name, collective_id FROM collective_members WHERE rank = 4 ORDER BY wait_ns DESC LIMIT 1"
    )
    [(last,)] = rows(sample_lake, "SELECT last_rank FROM collectives WHERE collective_id = $id", id=collective_id)
    find(page, name)
    while not page.locator("#span_collective").count():
        page.press("input[name=find]", "Enter")
        page.wait_for_timeout(200)
        settled(page)
    assert facts(page, "span_collective")["Last to come"] == str(last) != "4"
    page.click("#span_members tr.marked a")
    page.wait_for_url(re.compile(f"ranks={last},4"))
    assert facts(settled(page), "span_kernel")["Rank"] == str(last)


def test_whatif_the_flame_graph_and_the_theme(page, sample_lake):
    page.fill("#figure-whatif input[name=kernels]", "0.5")
    page.fill("#figure-whatif input[name=ranks]", "5")
    page.click("#figure-whatif form button")
    command = ("whatif", "slow-rank", "--kernels", 0.5, "--ranks", 5, "--lake", sample_lake, "--format", "json")
    assert duration(json.loads(tracelake(*command).stdout)[0]["predicted_ns"]) in page.inner_text(".answer p")

    page.locator(".flame button", has_text="ProfilerStep").first.click()
    assert page.locator(".flame .caller").count() == 1

    page.click("#theme")
    assert settled(page).evaluate("getComputedStyle(document.documentElement).colorScheme") == "dark"
    assert page.eval_on_selector("#figure-step_time .js-plotly-plot", "plot => plot.layout.paper_bgcolor") == "#1a2028"
    page.click("#theme")


def test_markup_stays_text_and_chinese_is_whole(browse, server, served_lake, tmp_path):
    job = small_job(tmp_path / "markup", dp=2, trace=True, faults=(Fault("data_loading", rank=1),))
    for file in [*job.rglob("kernel_details.csv"), *job.rglob("trace_view.json")]:
        file.write_text(file.read_text().replace("MatMulV3", HOSTILE).replace("__next__", HOSTILE))
    run(job, served_lake)
    page = browse(f"{server}/runs/markup?lang=zh#drill?rank=1")
    page.click("#figure-drill_idle_calls tbody a >> nth=0")
    assert facts(page, "span_idle")["原因"] == "数据加载"
    assert HOSTILE in page.inner_text("#span_host")
    assert HOSTILE in settled(page).inner_text(".flame")
    page.click("#figure-operator_types tbody a >> nth=0")
    assert settled(page).input_value("#figure-operator_origins select") == HOSTILE
    page.click("#figure-operator_origins tbody a >> nth=0")
    assert facts(page, "span_kernel")["算子"] == HOSTILE
    assert page.locator("img").count() == 0

    words = "h1, h2, h3, h4, th, dt, nav a, .note, .controls button, .actions a, summary, .absent, .g-xtitle"
    texts = page.locator(words).all_text_contents()
    assert [text for text in texts if re.search("[A-Za-z]{2} [a-z]{2}", text) and not CHINESE.search(text)] == []
    assert page.get_attribute("nav .brand", "href") == "/?lang=zh"
    settled(page)


def test_from_a_real_dump_s_costliest_operator_to_its_line(browse, server, served_lake, corpus):
    run(corpus / "torch-text-level1", served_lake)
    page = browse(f"{server}/runs/torch-text-level1")
    costliest = page.inner_text("#figure-operator_types tbody a")
    page.click("#figure-operator_types tbody a")
    assert settled(page).input_value("#figure-operator_origins select") == costliest
    page.click("#figure-operator_origins tbody a")
    assert facts(page, "span_kernel")["Operator"] == costliest
    assert re.fullmatch(r"~/imagenet_script/.*\.py\(\d+\): \w+", facts(page, "span_origin")["Code"])

    page.select_option("#figure-operator_origins select", "ForeachAddList")
    origins = settled(page).inner_text("#figure-operator_origins tbody")
    assert sorted(re.findall(r"sgd\.py\((\d+)\)", origins)) == ["293", "308", "327"]
    assert "aclnnForeachAddListV2" in origins
