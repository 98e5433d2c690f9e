import json
import os
import stat
import threading
import zipfile

import pytest
from receivers import receiver
from support import free_port, listing, rows, run, tracelake

from tracelake.errors import UsageError
from tracelake.exports.files import check_outside
from tracelake.privacy import without_homes, without_secrets
from tracelake.upkeep.webhooks import NotTakenError, Webhook


@pytest.mark.parametrize(
    "recorded",
    [
        *(
            {name: "MADEUP"}
            for name in ("wandb_api_key", "HF_TOKEN", "hubToken", "AWS_SECRET_ACCESS_KEY", "PGPASSWORD")
        ),
        *({name: "MADEUP"} for name in ("token", "WANDB_KEY", "AWS_ACCESS_KEY_ID", "OBS_SK", "db-passwd", "api_keys")),
        {"a": {"b": {"c": {"d": {"e": [{"client_secret": "MADEUP"}]}}}}},
        {"credentials": {"user": "MADEUP"}},
        {"argv": ["train.py", "--api-key", "MADEUP"]},
        {"argv": ["trainer.logger.api_key=MADEUP"]},
        {"command": "HF_TOKEN=MADEUP python train.py --lr 1 --wandb-key MADEUP --password='MADE UP MADEUP'"},
        {"args": '{"hub_token": "MADEUP"}'},
        {"args": "Namespace(lr=0.1, auth_token='MADEUP')"},
        {"args": "{'headers': {'Authorization': 'Bearer MADEUP'}}"},
        {"https_proxy": "http://li:MADEUP@proxy:8080"},
        {"url": "https://store/x?a=1&access_token=MADEUP"},
        {"note": "hf_MADEUPMADEUPMADEUPMADEUP"},
    ],
)
def test_a_secret_is_hidden_wherever_a_job_records_it(recorded):
    cleaned = without_secrets(recorded)
    assert "MADEUP" not in json.dumps(cleaned)
    assert cleaned.keys() == recorded.keys()


def test_other_settings_stay():
    recorded = {
        "tokenizer": "/models/qwen",
        "tokenizer_type": "Llama2Tokenizer",
        "max_tokens": 4096,
        "MAX_NUM_BATCHED_TOKENS": "8192",
        "eos_token": "</s>",
        "pad_token_id": 0,
        "calculate_per_token_loss": False,
        "num_key_value_heads": 8,
        "prompt_key": "prompt",
        "api_key": None,
        "PWD": "/work",
        "argv": ["--tokenizer", "qwen", "--use-auth-token", "--lr", "1"],
        "command": "python train.py --max-tokens 8 --use-auth-token --seed=1",
    }
    assert without_secrets(recorded) == recorded


def test_home_folders_go_and_the_rest_of_a_path_stays(monkeypatch):
    monkeypatch.setenv("HOME", "/mnt/people/wang")
    homes = ["/home/li", "/data/home/li.w", "/Users/li", "/mnt/people/wang", "/home/李", "C:\\Users\\li"]
    assert {without_homes(f"at {home}/a.py(3): f") for home in homes} == {"at ~/a.py(3): f"}
    assert without_homes("/opt/homework/a.py /mnt/people/wangs") == "/opt/homework/a.py /mnt/people/wangs"


def test_a_lake_holds_no_secret_and_what_is_sent_on_no_home(job, lake, tmp_path):
    for path in job.rglob("profiler_metadata.json"):
        path.write_text(json.dumps(json.loads(path.read_text()) | {"args": {"api_key": "MADEUP", "max_tokens": 8}}))
    for path in job.rglob("kernel_details.csv"):
        path.write_text(path.read_text().replace("MatMulV3", "/home/someone/kernel.py"))
    run(job, lake)
    stored = rows(lake, "SELECT DISTINCT key, value FROM metadata WHERE key LIKE 'args.%' ORDER BY key")
    assert stored == [("args.api_key", "<hidden>"), ("args.max_tokens", "8")]
    for command in ("report job -o a.html", "export job --to xlsx -o a.xlsx", "export job --to perfetto -o a.json"):
        *words, name = command.split()
        tracelake(*words, tmp_path / name, "--lake", lake)
        file = tmp_path / name
        content = zipfile.ZipFile(file).read("xl/sharedStrings.xml") if name == "a.xlsx" else file.read_bytes()
        assert b"~/kernel.py" in content and b"someone" not in content


def test_a_webhook_gets_its_password_and_nobody_else_any_of_its_address():
    def cause(url):
        with pytest.raises(NotTakenError) as raised:
            Webhook(url).post("", {})
        return str(raised.value)

    with receiver((403, {})) as hook:
        good = f"http://bot:p%40ss@127.0.0.1:{hook.server_port}/hidden-path"
        bad = [good, f"http://bot:p%40ss@127.0.0.1:{free_port()}/hidden-path", f"{good} x", "http://127.0.0.1:hidden/"]
        causes = list(map(cause, bad))
        Webhook(good).post("", {})
    assert causes == ["it answered with status 403", "ConnectionRefusedError", "InvalidURL", "InvalidURL"]
    assert hook.requests == [("/hidden-path", "Basic Ym90OnBAc3M=")] * 2


def test_a_migrated_copy_keeps_the_modes_of_its_folders(tmp_path):
    (tmp_path / "project/keys").mkdir(parents=True, mode=0o700)
    (tmp_path / "project/train.py").write_text("import torch; torch.ones(1).cuda()")
    (tmp_path / "project").chmod(0o750)
    (tmp_path / "made").mkdir(mode=0o700)
    for name in ("new", "made"):
        tracelake("migrate", tmp_path / "project", "-o", tmp_path / name)
    modes = [stat.S_IMODE((tmp_path / path).stat().st_mode) for path in ("new/keys", "made", "new")]
    assert (modes[:2], modes[2] & 0o027) == ([0o700, 0o700], 0)


def test_output_goes_through_links_and_pipes(template, tmp_path):
    def export(output):
        tracelake("export", "job", "--to", "perfetto", "-o", output, "--lake", template / "lake")

    (tmp_path / "link").symlink_to("target")
    export(tmp_path / "link")
    assert (tmp_path / "link").is_symlink()
    os.mkfifo(tmp_path / "pipe")
    piped = []
    reader = threading.Thread(target=lambda: piped.append((tmp_path / "pipe").read_bytes()), daemon=True)
    reader.start()
    export(tmp_path / "pipe")
    reader.join(30)
    assert (
        len(json.loads(piped[0])["traceEvents"])
        == len(json.loads((tmp_path / "target").read_text())["traceEvents"])
        > 0
    )
    (tmp_path / "target").chmod(0o600)
    export(tmp_path / "target")
    assert stat.S_IMODE((tmp_path / "target").stat().st_mode) == 0o600


def test_output_replaces_no_file_of_a_lake_or_of_any_dump(template, job, tmp_path):
    lake = template / "lake"
    (tmp_path / "link").symlink_to(lake / "lake.json")
    before = listing(template), listing(job)
    targets = [lake / "lake.json", tmp_path / "link", next(lake.glob("tables/kernels/*/*/*"))]
    for target in [*targets, *(next(folder.rglob("kernel_details.csv")) for folder in (job, template))]:
        tracelake("export", "job", "--to", "xlsx", "-o", target, "--lake", lake, status=2)
    tracelake("advisor", "job", "-o", tmp_path / "out.json", "--lake", lake, status=2)
    assert (listing(template), listing(job), (tmp_path / "out.json").exists()) == (*before, False)


def test_a_dumps_file_that_is_a_link_is_not_written_through(job, tmp_path):
    link = next(job.rglob("kernel_details.csv"))
    link.symlink_to(link.rename(tmp_path / "stored.csv"))
    with pytest.raises(UsageError, match="never written to"):
        check_outside(link, str(job))


@pytest.mark.parametrize(
    "value",
    [
        "https://bucket.example/x?AccessKeyId=a&Expires=1&Signature=MADEUP",
        "https://bucket.example/x?X-Amz-Signature=MADEUP&part=1",
        "https://chat.example/open-apis/bot/v2/hook/MADEUP",
        "mysql://bot:p@MADEUP@db.example/x",
        "-----BEGIN RSA PRIVATE KEY-----\nabc\nMADEUP\n-----END RSA PRIVATE KEY-----",
        [{"name": "HF_TOKEN", "value": "MADEUP"}],
        {"hub_token_value": "MADEUP", "bearer": "MADEUP"},
    ],
)
def test_a_secret_is_known_by_its_form_or_its_label_too(value):
    kept = {"signature": "f(x)", "env": [{"name": "RANK", "value": "3"}]}
    cleaned = without_secrets({"setting": value, **kept})
    assert "MADEUP" not in str(cleaned.pop("setting"))
    assert cleaned == kept
