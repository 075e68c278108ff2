"""The forms in which services export a log, shippers send it, and people pack it. Each takes the log's lines."""

import bz2
import csv
import gzip
import importlib
import io
import json
import lzma
import sys
import tarfile
import zipfile
from datetime import UTC, datetime

import yaml
from google.protobuf import json_format
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest

zstd = importlib.import_module("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd")
START = 1_750_000_000
POD = {"pod_name": "gpt-worker-0", "namespace_name": "ml", "container_name": "pytorch"}


def timed(lines):
    """Three lines share each time, as a traceback's do."""
    return [(START + number // 3, line) for number, line in enumerate(lines)]


def iso(time):
    return datetime.fromtimestamp(time, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def text_of(lines):
    return "".join(line + "\n" for line in lines)


def json_lines(records):
    return text_of(map(json.dumps, records))


def table(columns, rows, **options):
    csv.writer(text := io.StringIO(), **options).writerows([columns, *rows])
    return text.getvalue()


def zipped(files, **options):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, **options) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def tarred(files, compression=""):
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode=f"w:{compression}") as archive:
        for name, content in files.items():
            content = content.encode() if isinstance(content, str) else content
            entry = tarfile.TarInfo(name)
            entry.size, entry.mtime = len(content), START
            archive.addfile(entry, io.BytesIO(content))
    return packed.getvalue()


def fluent_bit(records, **pod):
    return [
        {"date": t + 0.5, "log": line, "stream": "stderr", "kubernetes": POD | pod} for t, line in records
    ]


def vector(records, pod="gpt-worker-0", **more):
    about = {"pod_name": pod, "pod_namespace": "ml", "container_name": "pytorch", "pod_node_name": "gpu-7"}
    path = f"/var/log/pods/ml_{pod}_0a1b/pytorch/0.log"
    return [
        {"message": line, "timestamp": iso(t), "stream": "stderr", "file": path, "kubernetes": about | more}
        for t, line in records
    ]


def otlp(records, resource=None):
    resource = resource or {
        "k8s.namespace.name": "ml",
        "k8s.pod.name": "gpt-worker-0",
        "k8s.container.name": "a",
    }
    attributes = [{"key": key, "value": {"stringValue": value}} for key, value in resource.items()]
    entries = [{"timeUnixNano": str(t * 10**9), "body": {"stringValue": line}} for t, line in records]
    return {
        "resourceLogs": [{"resource": {"attributes": attributes}, "scopeLogs": [{"logRecords": entries}]}]
    }


def as_protobuf(request):
    return json_format.ParseDict(request, ExportLogsServiceRequest()).SerializeToString()


def _cloud_logging(lines):
    resource = {"type": "k8s_container", "labels": POD}
    entries = [
        {
            "insertId": f"a{n}",
            "resource": resource,
            "severity": "ERROR",
            "textPayload": x,
            "timestamp": iso(t),
        }
        for n, (t, x) in enumerate(timed(lines))
    ]
    return entries[::-1]


def _journal(lines):
    for time, line in timed(lines):
        message = line if line.isascii() and line.isprintable() else list(line.encode())
        yield {"__REALTIME_TIMESTAMP": f"{time}000000", "PRIORITY": "6", "_PID": "7", "MESSAGE": message}


def _notebook(lines):
    output = {"output_type": "stream", "name": "stderr", "text": [line + "\n" for line in lines]}
    source = {"cell_type": "markdown", "source": ["RuntimeError: CUDA out of memory is what we fear"]}
    return json.dumps(
        {"cells": [source, {"cell_type": "code", "outputs": [output]}], "nbformat": 4}, indent=1
    )


def _kibana_time(time):
    return datetime.fromtimestamp(time, UTC).strftime("%b %d, %Y @ %H:%M:%S.000")


EXPORTS = {
    "logcli.jsonl": lambda lines: json_lines(
        {"labels": {"pod": "gpt"}, "line": x, "timestamp": iso(t)} for t, x in timed(lines)[::-1]
    ),
    "logcli-newest-first.log": lambda lines: text_of(
        f'{iso(t)} {{pod="gpt"}} {x}' for t, x in timed(lines)[::-1]
    ),
    "loki.json": lambda lines: json.dumps(
        {"data": {"result": [
            {"stream": {"pod": "gpt"}, "values": [[f"{t}000000000", x] for t, x in timed(lines)[::-1]]}
        ]}}
    ),
    "cloudwatch.json": lambda lines: json.dumps(
        {"events": [{"logStreamName": "a/1", "timestamp": t * 1000, "message": x} for t, x in timed(lines)]},
        indent=4,
    ),
    "cloudwatch-pages.json": lambda lines: "\n".join(
        json.dumps({"events": [{"timestamp": t * 1000, "message": x} for t, x in page]}, indent=2)
        for page in (timed(lines)[:4], timed(lines)[4:])
    ),
    "cloudwatch-of-fluent-bit.csv": lambda lines: table(
        ["timestamp", "message"], [(x["date"] * 1000, json.dumps(x)) for x in fluent_bit(timed(lines))]
    ),
    "insights.json": lambda lines: json.dumps(
        {"results": [
            [{"field": "@timestamp", "value": iso(t)}, {"field": "@message", "value": x}]
            for t, x in timed(lines)[::-1]
        ]}
    ),
    "cloud-logging.json": lambda lines: json.dumps(_cloud_logging(lines), indent=2),
    "cloud-logging.yaml": lambda lines: yaml.safe_dump_all(_cloud_logging(lines), explicit_start=True),
    "powershell.json": lambda lines: json.dumps(_cloud_logging(lines), indent=2).encode("utf-16"),
    "elasticsearch.json": lambda lines: json.dumps(
        {"took": 3, "hits": {"hits": [
            {"_id": "a", "_source": {"@timestamp": iso(t), "message": x, "log": {"file": {"path": "/a/t.log"}}}}
            for t, x in timed(lines)
        ]}}
    ),
    "kibana.csv": lambda lines: table(
        ["@timestamp", "kubernetes.pod.name", "message"], [(_kibana_time(t), "gpt", x) for t, x in timed(lines)[::-1]]
    ),
    "excel.csv": lambda lines: table(
        ["Date", "Host", "Content"], [(iso(t), "gpu-7", x) for t, x in timed(lines)], delimiter=";"
    ).encode("utf-8-sig"),
    "splunk.json": lambda lines: json_lines({"result": {"_raw": x, "_time": iso(t)}} for t, x in timed(lines)[::-1]),
    "azure.json": lambda lines: json.dumps(
        {"tables": [{
            "columns": [{"name": "TimeGenerated"}, {"name": "LogMessage"}],
            "rows": [[iso(t), x] for t, x in timed(lines)],
        }]}
    ),
    "journal.json": lambda lines: json_lines(_journal(lines)),
    "collector.jsonl": lambda lines: json_lines([otlp(timed(lines))]),
    "vector.ndjson": lambda lines: json_lines(vector(timed(lines))),
    "train.ipynb": _notebook,
}  # fmt: skip

PACKED = {
    "train.log.gz": lambda lines: gzip.compress(text_of(lines).encode()),
    "train.log.bz2": lambda lines: bz2.compress(text_of(lines).encode()),
    "train.log.xz": lambda lines: lzma.compress(text_of(lines).encode()),
    "train.log.zst": lambda lines: zstd.compress(text_of(lines).encode()),
    "xz-by-another-name.log": lambda lines: lzma.compress(text_of(lines).encode()),
    "logs.zip": lambda lines: zipped({"run/train.log": text_of(lines), "run/model.bin": b"\1\2"}),
    "one-file.zip": lambda lines: zipped({"output": text_of(lines)}),
    "logs.tar": lambda lines: tarred({"./train.log": text_of(lines)}),
    "logs.tar.xz": lambda lines: tarred({"train.log.gz": gzip.compress(text_of(lines).encode())}, "xz"),
    "nested.tgz": lambda lines: tarred(
        {"a.txt.bin": "", "in.zip": zipped({"train.log": text_of(lines)})}, "gz"
    ),
    "export.json.gz": lambda lines: gzip.compress(EXPORTS["cloud-logging.json"](lines).encode()),
}


def saved(folder, name, content):
    (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path
