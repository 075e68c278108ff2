"""What `inject` leaves as it was written."""

import json

import pytest
import yaml

from tests.deploy.manifests import DEPLOY, IMAGE, inject_text, injected, pod
from tests.support.processes import traintail

OTHER = "# A service.\nkind:   Service\nspec:\n    ports: [ {port: 80} ]\n"
POD = """\
# Above.
apiVersion: v1
kind: Pod
metadata:
  name: bert  # Beside.
  labels: {team: 'nlp', debug: "no"}
spec:
  containers:
  # Within.
  - name: trainer
    command:
    - python  # Of a word.
    - train.py
    args: [--lr, "1e-3"]
  volumes:
  - name: keys
    secret: {secretName: keys, defaultMode: 0400}
# Below.
"""
COMMENTED = """\
apiVersion: kubeflow.org/v1
kind: PyTorchJob
spec:
  pytorchReplicaSpecs:
    Master:
      template:
        spec:
          containers:
          - name: pytorch
            command:
            - python
            - train.py
            # - --debug

    # These do the work.
    Worker:
      template:
        spec:
          containers:
          - name: pytorch
            command:
            - sh
            - -c
            - |
              python train.py

              # This line is part of the script.
# The end.
"""
SHARED = """\
apiVersion: kubeflow.org/v1
kind: PyTorchJob
metadata:
  labels: &labels {team: nlp}
spec:
  pytorchReplicaSpecs:
    Master: &master
      template: &template
        metadata: {labels: *labels}
        spec:
          initContainers:
            - &base
              name: check
              command: &command [python, train.py]
              volumeMounts: [{name: data, mountPath: /data}]
          containers:
            - <<: *base
              name: pytorch
            - {name: evaluator, command: *command}
    Worker:
      <<: *master
      replicas: 3
    Spare: {template: *template}
"""


def test_other_documents_are_kept_byte_for_byte():
    before, after = f"---\n{OTHER}--- # Next.\n", f"---\n\n---\n{OTHER}"
    assert inject_text(before + POD + after) == before + inject_text(POD) + after


def test_comments_quotes_and_indentation_are_kept():
    lines = iter(inject_text(POD).splitlines())
    assert all(line in lines for line in POD.splitlines() if "labels" not in line)
    assert """{team: 'nlp', debug: "no", traintail/sidecar: "true"}""" in inject_text(POD)


@pytest.mark.parametrize("text", [POD, POD.replace("\n", "\r\n"), SHARED, json.dumps(pod())], ids=range(4))
def test_a_second_run_changes_no_byte(text):
    once = inject_text(text, hub="http://hub:9877")
    assert once != text
    assert inject_text(once, hub="http://hub:9877") == once


def test_an_edit_does_not_leak_through_anchors_and_merge_keys():
    assert yaml.safe_load(inject_text(SHARED)) == injected(yaml.safe_load(SHARED))


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_comment_stays_with_what_it_describes(line_end):
    result = inject_text(COMMENTED.replace("\n", line_end)).replace(line_end, "\n")
    assert yaml.safe_load(result) == injected(yaml.safe_load(COMMENTED))
    assert "            - train.py\n            # - --debug\n" in result
    assert "\n\n    # These do the work.\n    Worker:\n" in result
    assert result.endswith("\n# The end.\n")


def test_a_train_jobs_command_keeps_its_indentation():
    head = "apiVersion: trainer.kubeflow.org/v1alpha1\nkind: TrainJob\nspec:\n  runtimeRef: {name: a}\n"
    words = "      # The launcher.\n      - torchrun  # Beside.\n      - train.py\n"
    result = inject_text(f"{head}  trainer:\n    command:\n{words}")
    assert result.startswith(head)
    assert result.endswith(words)


def test_json_stays_json():
    assert json.loads(inject_text(json.dumps(pod()))) == injected(pod())


def test_a_name_that_looks_like_a_boolean_stays_text():
    assert injected(pod(), rules_configmap="on")["spec"]["volumes"][-1]["configMap"]["name"] == "on"


@pytest.mark.parametrize("name", ["pytorch", "tensorflow"])
def test_the_committed_examples_are_current(name):
    source, hub = (DEPLOY / f"kubernetes/{name}.yaml"), "http://traintail-hub.traintail.svc:9877"
    result = traintail("inject", "-", "--image", IMAGE, "--hub", hub, input=source.read_text())
    assert result.stdout == source.with_suffix(".injected.yaml").read_text(), "run `make generate`"


def test_a_skipped_workload_is_named_on_standard_error_and_kept_byte_for_byte():
    other = (
        "apiVersion: apps/v1\nkind:   DaemonSet\nspec: {template: {spec: {containers: [ {name: a} ]}}}\n---\n"
    )
    result = traintail("inject", "-", "--image", IMAGE, input=other + POD)
    assert (result.returncode, result.stdout) == (0, other + inject_text(POD))
    assert result.stderr.startswith("traintail: standard input: skipped DaemonSet without a name: ")


def test_a_refusal_prints_no_half_manifest(tmp_path):
    (tmp_path / "job.yaml").write_text(POD + "---\n" + POD.replace("command", "x"))
    result = traintail("inject", tmp_path / "job.yaml", "--image", IMAGE)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)
