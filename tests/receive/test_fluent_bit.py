"""The real Fluent Bit, with the output that we ship. No package of Debian or conda-forge has it."""

import json
import os

import pytest
import yaml

from tests.support import forms
from tests.support.logs import CPU_NOTICE, SHAPE_ERROR, traceback
from tests.support.needs import REPOSITORY, program
from tests.support.processes import running, wait_for
from tests.support.shipping import TOKEN, receiver

OTLP = {"name": "opentelemetry", "logs_body_key": "$log", "logs_body_key_attributes": True}


@pytest.mark.opt_in
@pytest.mark.parametrize("is_otlp", [False, True], ids=["http", "opentelemetry"])
def test_a_pods_crash_comes_through(tmp_path, is_otlp):
    log = tmp_path / f"gpt-worker-1_ml_pytorch-{'a' * 64}.log"
    lines = [b"stray \xff", *(CPU_NOTICE + "\n" + traceback(prefix="[rank9]: ")).encode().splitlines()]
    log.write_bytes(
        b"".join(b"%s stderr F %s\n" % (forms.iso(forms.START)[:-1].encode() + b".5Z", x) for x in lines)
    )
    pod = {"name": "gpt-worker-1", "namespace": "ml", "uid": "0a1b", "labels": {"traintail/owner": "user1"}}
    (tmp_path / "ml_gpt-worker-1.meta").write_text(
        json.dumps({"metadata": pod, "spec": {"nodeName": "gpu-7"}})
    )
    pipeline = yaml.safe_load((REPOSITORY / "deploy/shippers/fluent-bit.yaml").read_text())["pipeline"]
    tail = {
        "name": "tail",
        "path": str(log),
        "tag": "kube.*",
        "read_from_head": True,
        "multiline.parser": "cri",
    }
    prefix = f"kube{str(tmp_path).replace('/', '.')}."
    # The filter reads the pod from a file, so it never calls this address.
    kubernetes = {
        "name": "kubernetes",
        "match": "*",
        "kube_tag_prefix": prefix,
        "kube_url": "http://127.0.0.1:9",
    }
    pipeline |= {"inputs": [tail], "filters": [kubernetes | {"kube_meta_preload_cache_dir": str(tmp_path)}]}
    with receiver(tmp_path / "receiver") as traintail:
        (output,) = pipeline["outputs"]
        output |= {"host": "127.0.0.1", "port": traintail.client.base_url.port}
        if is_otlp:
            del output["uri"], output["format"]
            output |= OTLP
        (config := tmp_path / "config.yaml").write_text(yaml.safe_dump({"pipeline": pipeline}))
        environment = {"PATH": os.environ["PATH"], "TRAINTAIL_HUB_TOKEN": TOKEN}
        with running([program("fluent-bit"), "-c", config], tmp_path / "fluent-bit.out", env=environment):
            (incident,) = wait_for(lambda: traintail.api("incidents")["incidents"], "an incident")
        expected = {"job": "gpt", "namespace": "ml", "pod": "gpt-worker-1", "node": "gpu-7", "rank": 9}
        expected |= {"owner": "user1", "message": SHAPE_ERROR, "line": 10, "time": forms.iso(forms.START)}
        assert {key: incident[key] for key in expected} == expected
