import math
from concurrent.futures import ThreadPoolExecutor

import pytest
from invented_dumps import Trace
from lake_users import probe
from receivers import receiver
from support import run

from tracelake.lake.failures import forget_failure
from tracelake.lake.lake import Lake
from tracelake.upkeep import webhooks
from tracelake.upkeep.alerts import Alert
from tracelake.upkeep.attempts import note_failure
from tracelake.upkeep.outbox import deliver, send_once
from tracelake.upkeep.webhooks import Webhook


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ((503, {}), "status 503"),
        ((302, {}), "status 302"),
        ((200, {"code": 19002, "msg": "params error"}), "code 19002"),
        ((200, {"errcode": 40008}), "errcode 40008"),
        ((200, {"ok": False}), "ok: false"),
        ((200, {"success": False}), "success: false"),
    ],
)
def test_a_message_waits_until_it_is_taken_and_comes_once(lake, answer, cause):
    opened = Lake(lake, create=True)
    with receiver(answer) as hook:
        webhook = Webhook(hook.url)
        assert cause in send_once(opened, webhook, "job", ["slow"], "first").cause
        assert send_once(opened, webhook, "job", ["slow"], "again") is None
        with ThreadPoolExecutor(4) as pool:
            assert list(pool.map(lambda _: deliver(opened, webhook), range(4))) == [None] * 4
        send_once(opened, webhook, "job", ["slow", "nan"], "more")
        send_once(opened, webhook, "job", ["nan"], "less")
        send_once(opened, webhook, "other", ["nan"], "other")
    assert [body["text"] for body in hook.taken] == ["first", "more", "other"]


def test_a_message_that_is_refused_holds_no_other_back(lake):
    opened = Lake(lake, create=True)
    with receiver((400, {}), (400, {})) as hook:
        for key in "ab":
            left = send_once(opened, Webhook(hook.url), "job", [key], key)
    assert ([body["text"] for body in hook.taken], left.cause) == (["b"], "it answered with status 400")


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/open-apis/bot/v2/hook/x", {"msg_type": "text", "content": {"text": "[tracelake] <\u200b@all>"}}),
        ("/cgi-bin/webhook/send?key=x", {"msgtype": "text", "text": {"content": "[tracelake] <\u200b@all>"}}),
        ("/robot/send?access_token=x", {"msgtype": "text", "text": {"content": "[tracelake] <\u200b@all>"}}),
        ("/services/T0/B0/x", {"run": "job", "text": "[tracelake] &lt;@all&gt;"}),
        ("/hook", {"run": "job", "text": "<@all>"}),
    ],
)
def test_each_chat_service_gets_its_own_form(path, body):
    with receiver() as hook:
        Webhook(hook.url + path).post("<@all>", {"run": "job"})
    assert hook.taken == [body]


def test_a_long_text_keeps_its_link_within_wecoms_limit():
    with receiver() as hook:
        Webhook(hook.url, "wecom").post("慢" * 1000, {"url": "http://pages/runs/job"})
    text = hook.taken[0]["text"]["content"]
    assert 2040 < len(text.encode()) <= 2048 and text.endswith("慢\nhttp://pages/runs/job")


def test_signatures(monkeypatch):
    """The expected values are from `openssl dgst -sha256 -hmac`."""
    monkeypatch.setattr(webhooks.time, "time", lambda: 1_700_000_000)
    with receiver() as hook:
        for form in ("feishu", "dingtalk"):
            Webhook(f"{hook.url}/?access_token=x", form, "SECx").post("", {})
    assert (hook.taken[0]["timestamp"], hook.taken[0]["sign"]) == (
        "1700000000",
        "SqAAKq+LeBpM90HLQbQZuXzQJU2DWQuN3nGpYvrdFMc=",
    )
    assert (
        hook.requests[1][0]
        == "/?access_token=x&timestamp=1700000000000&sign=rgcjbH%2ByFyES%2BS0llX%2BcAPCwVRpsr7sbiX5Lnyo%2FocU%3D"
    )


def test_a_failure_is_told_once_and_a_later_job_of_its_name_again(lake):
    opened = Lake(lake, create=True)
    with receiver() as hook:
        for stamps in (["half copied", "copied"], ["next week's"]):
            for stamp in stamps:
                failure = note_failure(opened, "job", stamp, path="job", stamp=stamp, is_lasting=True)
                Alert.of_failure(failure).send(opened, Webhook(hook.url))
            forget_failure(opened, "job")
    assert [body["errors"] for body in hook.taken] == [["half copied"], ["next week's"]]


def test_a_nan_is_bad_news(tmp_path, lake):
    run(probe(tmp_path / "job", math.nan), lake)
    alert = Alert.of(Lake(lake), Lake(lake).version("job"))
    assert (alert.verdict, alert.result) == ("cannot_tell", "nan")
    assert "Torch.add.0.forward" in alert.text


def test_a_leak_is_bad_news(tmp_path, lake):
    trace = Trace()
    for step in range(1, 6):
        trace.malloc(1000)
        trace.add("SYSTEM", "STEP", step)
    trace.write(tmp_path / "job/memscope_dump_1.csv")
    run(tmp_path / "job", lake)
    alert = Alert.of(Lake(lake), Lake(lake).version("job"), language="zh")
    assert alert.reasons == ["leak"] and "泄漏" in alert.text
