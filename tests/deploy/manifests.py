"""Manifests for tests: small workloads, the injector's output and the chart's."""

import copy
import json
import re
import subprocess

import yaml

from tests.support.needs import REPOSITORY, program
from traintail.inject.manifest import inject
from traintail.inject.options import SidecarOptions

DEPLOY = REPOSITORY / "deploy"
CHART = DEPLOY / "helm"
IMAGE = "registry.example.com/traintail:0.2.0"
SITE_RULES = """
rules:
  - id: quota_gone
    title: Out of tokens
    category: environment
    severity: fatal
    blame: environment
    patterns: ['tokenizer quota is gone']
    advice: Ask for {{ more }}.
    examples: ['the tokenizer quota is gone']
"""
_POD_VALUES = {
    "nodeSelector": {"pool": "a"},
    "tolerations": [{"key": "a", "operator": "Exists"}],
    "priorityClassName": "system-node-critical",
    "podAnnotations": {"a": "1"},
    "options": {"retention": "7d"},
}
EVERYTHING = {
    "image": {"repository": "traintail", "tag": "1", "pullSecrets": ["registry"]},
    "rules": {"site.yaml": SITE_RULES},
    "agent": {"kernelLog": True, "select": {"labels": ["a=b"], "annotations": ["c"]}, **_POD_VALUES},
    "hub": {"tlsSecret": "hub-tls", "storage": {"className": "fast"}, **_POD_VALUES},
    "receiver": {"enabled": True, "tlsSecret": "receiver-tls", **_POD_VALUES},
    "dashboards": {"annotations": {"grafana_folder": "Training"}},
    "ingress": {"enabled": True, "host": "traintail.example.com", "className": "a", "tlsSecret": "page"},
    "networkPolicy": {"enabled": True},
}


def pod_template(command=("python", "train.py"), **spec):
    trainer = {"name": "trainer", "image": "trainer:1", "command": list(command)}
    return {"spec": {"restartPolicy": "Never", "containers": [trainer], **spec}}


def workload(api_version, kind, **body):
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": "bert"}, **body}


def pod(**settings):
    return workload("v1", "Pod", **pod_template(**settings))


def runtime(*jobs, policy="torch", kind="ClusterTrainingRuntime"):
    spec = {"mlPolicy": {policy: {}}, "template": {"spec": {"replicatedJobs": jobs}}}
    return workload("trainer.kubeflow.org/v1alpha1", kind, spec=spec) | {"metadata": {"name": "shared"}}


def runtime_job(name="node", step="trainer", command=None, **spec):
    labels = {"trainer.kubeflow.org/trainjob-ancestor-step": step} if step else {}
    node = {"name": "node", "image": "trainer:1", **({"command": command} if command else {})}
    template = {"spec": {"containers": [node], **spec}}
    return {"name": name, "template": {"metadata": {"labels": labels}, "spec": {"template": template}}}


def train_job(name="bert", reference=None, **trainer):
    spec = {"runtimeRef": {"name": "shared", **(reference or {})}, "trainer": trainer}
    return workload("trainer.kubeflow.org/v1alpha1", "TrainJob", spec=spec) | {"metadata": {"name": name}}


def pod_of_train_job(job, shared):
    """Return the trainer's pod as Kubeflow makes it: the job's command and args replace the runtime's."""
    template = copy.deepcopy(shared["spec"]["template"]["spec"]["replicatedJobs"][-1]["template"])
    result = template["spec"]["template"]
    result["spec"]["containers"][0] |= job["spec"]["trainer"]
    result["metadata"]["labels"]["jobset.sigs.k8s.io/jobset-name"] = job["metadata"]["name"]
    return result


def inject_text(text, report=print, **options):
    return inject(text, "job.yaml", SidecarOptions(image=IMAGE, **options), report)


def injected(manifest, **options):
    text = yaml.safe_dump(json.loads(json.dumps(manifest)), sort_keys=False)  # Without aliases.
    return yaml.safe_load(inject_text(text, **options))


def injected_together(*manifests, **options):
    """Return the objects of one file after injection, and the messages."""
    messages, text = [], yaml.safe_dump_all(json.loads(json.dumps(manifests)), sort_keys=False)
    return list(yaml.safe_load_all(inject_text(text, messages.append, **options))), messages


def expand(word, environment):
    """What the kubelet makes of a word of a container's command."""

    def replacement(match):
        return "$" if match[0] == "$$" else environment.get(match[1], match[0])

    return re.sub(r"\$\$|\$\(([^)]*)\)", replacement, word)


def try_helm(*arguments, values=None):
    given = {"image": {"repository": IMAGE.split(":")[0]}} | (values or {})
    command = [program("helm"), *arguments, "--values", "-"]
    return subprocess.run(command, input=json.dumps(given), capture_output=True, text=True, timeout=120)


def helm(*arguments, values=None):
    result = try_helm(*arguments, values=values)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def rendered(values=None, *flags, release="traintail", namespace="traintail"):
    """The chart's objects, by kind and name."""
    text = helm("template", release, CHART, "--namespace", namespace, *flags, values=values)
    return {(found["kind"], found["metadata"]["name"]): found for found in yaml.safe_load_all(text) if found}
