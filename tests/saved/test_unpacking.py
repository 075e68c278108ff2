"""Archives are read like folders and exports by their streams. What cannot be read is never called healthy."""

import gzip
import json
import lzma
import random
import subprocess
import sys
import textwrap

import pytest

import traintail
from tests.support import forms
from tests.support.logs import CPU_NOTICE, SHAPE_ERROR, traceback
from tests.support.processes import TRAINTAIL
from tests.support.processes import traintail as command
from traintail.errors import UserError
from traintail.sources.exports import formats
from traintail.sources.saved import stored, unpacking

HEALTHY = [f"step {n}/9000 loss {random.Random(n).random():.6f}" for n in range(1, 3000)]
FAILED = [*HEALTHY[:9], *traceback().splitlines()]
ENCODED = (
    traceback("KeyError: 7")
    .replace("(", "&#40;")
    .replace(")", "&#41;")
    .replace('"', "&quot;")
    .replace("\n", "<br>")
    .replace("Error: ", "Error&#58;")
)


def unread_in(path):
    with pytest.raises(traintail.IncompleteScanError) as raised:
        traintail.scan(path)
    assert "no failure" not in repr(raised.value.report)
    return str(raised.value)


def summary(report):
    return {
        job.name: (job.lines, [(x.class_id, x.count) for x in job.classes], [x.rank for x in job.incidents])
        for job in report.jobs
    }


@pytest.mark.parametrize("pack", [forms.zipped, lambda files: forms.tarred(files, "gz")], ids=["zip", "tar"])
def test_an_archive_gives_what_its_folder_gives(pack, tmp_path):
    crash, ranks = traceback(), "elastic/run7_abcdefgh/attempt_0"
    files = {
        "a/train.log": crash[100:],
        "a/train.log.1.gz": gzip.compress(crash[:100].encode()),
        "slurm-7.out": CPU_NOTICE + "\n",
        "slurm-7.err": CPU_NOTICE + "\n",
        "console.log": traceback(prefix="[default1]:"),
        f"{ranks}/1/stderr.log": crash,
        "checkpoint-5/notes.txt": crash,
        "data.json": json.dumps([{"text": crash}]),
    }
    for name, content in files.items():
        forms.saved(tmp_path / "folder", name, content)
    expected = summary(traintail.scan(tmp_path / "folder"))
    assert set(expected) == {"train", "slurm-7", "console"}
    assert summary(traintail.scan(forms.saved(tmp_path, "packed", pack(files)))) == expected


def test_a_members_name_leads_nowhere_outside(tmp_path):
    path = forms.saved(tmp_path, "in/logs.tar", forms.tarred({"../../out.log": traceback()}))
    assert traintail.scan(path).jobs[0].files == [f"{path}/out.log"]
    assert [each.name for each in tmp_path.rglob("*")] == ["in", "logs.tar"]


def test_a_folder_gives_saved_logs_but_no_datasets_or_metrics(tmp_path):
    export = forms.EXPORTS["cloudwatch.json"](FAILED)
    for name, content in {
        "a.log.xz": lzma.compress(traceback().encode()),
        "downloaded-logs.json": export,
        "logs.zip": forms.zipped({"b.log": traceback()}),
        "dialogues.json": export,
        "images.zip": b"PK\x03\x04 and no more",
        "log_history.json": json.dumps([{"step": 1, "loss": 2.5}], indent=1),
    }.items():
        forms.saved(tmp_path, name, content)
    assert [job.name for job in traintail.scan(tmp_path).jobs] == ["a", "b", "downloaded-logs"]


def test_an_exports_pods_are_ranks_and_jobs_of_their_own(tmp_path):
    pods = {"gpt-worker-0": HEALTHY[:17], "gpt-worker-1": FAILED, "bert-worker-0": HEALTHY[:17]}
    each = [forms.fluent_bit(forms.timed(lines), pod_name=pod) for pod, lines in pods.items()]
    records = [record for together in zip(*each, strict=True) for record in together]
    bert, gpt = traintail.scan(forms.saved(tmp_path, "all.json", json.dumps(records[::-1]))).jobs
    assert [(job.namespace, job.name, job.lines) for job in (bert, gpt)] == [
        ("ml", "bert", 17),
        ("ml", "gpt", 34),
    ]
    (incident,) = gpt.incidents
    assert (incident.pod, incident.line, incident.time) == ("gpt-worker-1", 17, forms.iso(forms.START + 3))


def test_a_loggers_level_and_exception_survive_an_export(tmp_path):
    payloads = [({"message": "slow disk"}, "WARNING"), ({"message": "fit", "exc_info": traceback()}, "ERROR")]
    entries = [
        {"jsonPayload": x, "severity": level, "timestamp": forms.iso(forms.START)} for x, level in payloads
    ]
    (job,) = traintail.scan(forms.saved(tmp_path, "a.json", json.dumps(entries))).jobs
    assert job.incidents[0].message == SHAPE_ERROR
    assert "slow disk" in [each.template for each in job.classes]


@pytest.mark.parametrize("settings", ['{"lr": 0.1}', '{\n  "lr": 0.1\n}', '{"lr": <Schedule>,\n "a": 1}'])
def test_a_log_that_begins_with_json_is_still_a_log(settings, tmp_path):
    (job,) = traintail.scan(forms.saved(tmp_path, "a.log", settings + "\n" + traceback())).jobs
    assert job.incidents[0].message == SHAPE_ERROR


@pytest.mark.parametrize(
    "name", [*forms.PACKED, "cloud-logging.json", "journal.json", "loki.json", "train.ipynb"]
)
def test_a_file_that_is_cut_short_is_named(name, tmp_path):
    content = (forms.PACKED | forms.EXPORTS)[name](HEALTHY)
    said = unread_in(path := forms.saved(tmp_path, name, content[: len(content) // 2 - 3]))
    assert said.startswith(str(path))
    assert "cut short" in said


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("a.tar", forms.tarred({"a.log": "hello\n", "b.log": traceback()})[:1024], "cut short"),
        ("a.tgz", forms.tarred({"a.log": "hello\n"}, "gz")[:-8] + bytes(8), "damaged"),
        ("a.csv", 'timestamp,message\n1750000000,hello\n1750000001,"Trace', "cut short"),
        ("a.7z", b"7z\xbc\xaf\x27\x1c", "7z archive"),
        ("a.log", random.Random(1).randbytes(5000), "not text"),
        ("a.log", bytes(5000), "only zero bytes"),
        ("a.zip", forms.zipped({"model.bin": "1", "data.bin": "2"}), "no log files"),
        ("a.json", json.dumps([{"what": "Killed"}], indent=1), "none of its fields"),
        ("a.csv", "when,what\n1,Killed\n", "none of its fields"),
        ("a.json", json.dumps({"events": [], "nextForwardToken": "f"}, indent=1), "none of its fields"),
        ("a.log", "\n".join(reversed(FAILED)), "upside down"),
        (
            "a.log",
            textwrap.fill(f"{'It said this: ' * 4}{traceback('KeyError: 7')}", 72),
            "holds a traceback",
        ),
        ("a.eml", "Subject: help\nContent-Transfer-Encoding: base64\n\nS2lsbGVkCg==\n", "is a mail"),
        ("a.json", '{"MESSAGE": "hello"}\n{"MESSAGE": null}\n', "--all"),
        (
            "a.log",
            "hello\n" + ENCODED + "\n",
            "line 2 holds a traceback",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_what_cannot_be_read_is_named_with_the_reason(name, content, reason, tmp_path):
    assert reason in unread_in(forms.saved(tmp_path, name, content))


def test_a_logged_traceback_that_lacks_its_end_is_no_doubt_where_others_like_it_were_read(tmp_path):
    whole = "ERROR:root:" + traceback("KeyError: 7").replace("<module>", "score")
    torn = whole.rpartition("KeyError")[0] + "WARNING:root:the sample is skipped\n"
    text = "\n".join([*HEALTHY[:9], whole, *HEALTHY[9:20], torn])
    assert traintail.scan(forms.saved(tmp_path, "a.log", text)).incidents == []


def test_neither_an_earlier_exception_nor_an_earlier_files_steps_excuse_an_unknown_form(tmp_path):
    ignored = "Exception ignored in: <function close>\n" + traceback("OSError: closed")
    assert "holds a traceback" in unread_in(
        forms.saved(tmp_path, "a.log", f"{ignored}{HEALTHY[0]}\n{ENCODED}\n")
    )
    (rotated := tmp_path / "rotated").mkdir()
    (rotated / "b.log.1").write_text("\n".join([*HEALTHY[:50], ""]))
    (rotated / "b.log").write_text(f"hello\n{ENCODED}\n")
    assert "holds a traceback" in unread_in(rotated)


def test_a_traceback_in_a_form_that_is_unknown_does_not_matter_once_training_goes_on(tmp_path):
    (job,) = traintail.scan(forms.saved(tmp_path, "a.log", f"{ENCODED}\nstep 7 loss 2.5\n")).jobs
    assert job.fully_read


@pytest.mark.parametrize("pack", [lambda x: forms.zstd.compress(x), lambda x: forms.zipped({"a.log": x})])
def test_a_bomb_is_stopped(pack, tmp_path):
    assert "like a bomb" in unread_in(forms.saved(tmp_path, "a.log", pack(b"a" * (100 << 20))))


def test_nesting_and_sizes_have_limits(tmp_path, monkeypatch):
    nested = forms.zipped({"a.log": "hello\n"})
    for _ in range(3):
        nested = forms.zipped({"in.zip": nested})
    assert "over 3 archives" in unread_in(forms.saved(tmp_path, "a.zip", nested))
    archive = forms.saved(tmp_path, "b.zip", forms.zipped({f"{n}.log": "hello\n" for n in range(4)}))
    export = forms.saved(tmp_path, "a.json", forms.EXPORTS["cloud-logging.json"](FAILED))
    for module, limit, path, reason in (
        (unpacking, "MOST_MEMBERS", archive, "over 3 files"),
        (stored, "MOST_SPOOL_BYTES", archive, "GiB of logs"),
        (formats, "MOST_DOCUMENT_CHARS", export, "export JSON lines"),
    ):
        with monkeypatch.context() as patch:
            patch.setattr(module, limit, 3)
            assert reason in unread_in(path)


def test_the_command_reports_the_rest_and_exits_with_2(tmp_path):
    forms.saved(tmp_path, "failed.log", traceback())
    cut = forms.saved(tmp_path, "cut.log.gz", gzip.compress(forms.text_of(HEALTHY).encode())[:-99])
    text, data, page = (command("scan", tmp_path, "--format", form) for form in ("text", "json", "html"))
    assert (text.returncode, text.stderr) == (2, f"traintail: {cut}: the gzip data is cut short\n")
    assert all(part in text.stdout for part in ("cut: NOT FULLY READ", "failed: FAILED", "1 could not be"))
    assert json.loads(data.stdout)["unread"] == [{"path": str(cut), "reason": "the gzip data is cut short"}]
    assert "1 file not fully read" in page.stdout


@pytest.mark.parametrize("name", ["train.log.xz", "logs.zip", "cloud-logging.json"])
def test_standard_input_may_be_packed_too(name):
    content = (forms.PACKED | forms.EXPORTS)[name](FAILED)
    content = content.encode() if isinstance(content, str) else content
    done = subprocess.run([TRAINTAIL, "scan", "-"], input=content, capture_output=True)
    assert (done.returncode, SHAPE_ERROR.encode() in done.stdout) == (1, True)


def test_python_gets_the_fields_of_the_json_and_nothing_is_printed(tmp_path, capfd):
    nan = "".join(f"step {n} loss nan\n" for n in range(20))
    path = forms.saved(tmp_path, "train.log", nan + traceback("KeyError: '<b>'") + "traintail: exit 1\n")
    report = traintail.scan(path)
    assert capfd.readouterr() == ("", "")
    (incident,), shown = (
        report.jobs[0].incidents,
        json.loads(command("scan", "--format", "json", path).stdout),
    )
    shown["jobs"][0]["incidents"][0]["reported_at"] = incident.reported_at
    assert json.loads(json.dumps(report.as_json())) == shown
    assert all(hasattr(incident, key) for key in shown["jobs"][0]["incidents"][0])
    assert (incident.retry.verdict, report.jobs[0].outcome.exit_code) == ("stop", 1)
    assert repr(report).startswith("train: FAILED")
    assert "&lt;b&gt;" in report._repr_html_()
    with pytest.raises(UserError, match="No such file"):
        traintail.scan(tmp_path / "none")


def test_importing_the_package_imports_nothing_else():
    code = "import sys; before = set(sys.modules); import traintail; print(*set(sys.modules) - before)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["traintail"]
