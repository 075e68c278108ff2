"""What runs outside Kubernetes: the systemd unit, the batch script and the compose file. Also workflows."""

import json
import os
import re
import shlex
import subprocess
from pathlib import Path

import httpx
import pytest
import yaml

from tests.deploy.kubelet import replace_all
from tests.deploy.manifests import DEPLOY
from tests.support.needs import REPOSITORY, program
from tests.support.processes import TRAINTAIL, free_port, running, wait_for
from tests.support.prometheus import promtool
from traintail.cli.main import command_module
from traintail.config import load_options

UNIT = DEPLOY / "slurm/traintail.service"
INSTALLED = "/opt/traintail/bin/traintail"


def check(name, *arguments):
    """Warnings count too."""
    result = subprocess.run([program(name), *arguments], capture_output=True, text=True, timeout=120)
    assert (result.returncode, result.stderr) == (0, ""), result.stdout + result.stderr
    return result.stdout


def test_systemd_accepts_the_unit_and_rates_it_well_confined(tmp_path):
    unit = tmp_path / UNIT.name
    unit.write_text(UNIT.read_text().replace(INSTALLED, TRAINTAIL))
    check("systemd-analyze", "verify", "--recursive-errors=no", unit)
    check("systemd-analyze", "security", "--offline=true", "--threshold=20", unit)


def test_the_units_command_diagnoses_a_job_on_a_filesystem_that_comes_late(tmp_path):
    address, logs, config = f"127.0.0.1:{free_port()}", tmp_path / "logs", tmp_path / "traintail.yaml"
    local = {INSTALLED: TRAINTAIL, "/etc/traintail": tmp_path, "${STATE_DIRECTORY}": tmp_path / "state"}
    local |= {"/shared/logs": logs, ":9877": address}
    config.write_text(replace_all(UNIT.with_name(config.name).read_text(), local))
    words = shlex.split(re.search(r"^ExecStart=(.*)", UNIT.read_text(), re.MULTILINE)[1])
    command = [replace_all(word, local) for word in words]
    (tmp_path / "squeue").write_text(f"#!/bin/sh\ntouch {tmp_path}/asked\n")
    (tmp_path / "squeue").chmod(0o755)
    environment = os.environ | {"PATH": f"{tmp_path}:{os.defpath}"}
    with running(command, tmp_path / "journal", env=environment) as service:
        wait_for((tmp_path / "asked").exists, "the call to squeue")
        wait_for(lambda: "serving" in (tmp_path / "journal").read_text() or service.poll(), "its start")
        logs.mkdir()
        (logs / "slurm-12.diagnosis").write_text("ModuleNotFoundError: No module named 'quoted'\n")
        (logs / "slurm-12.out").write_text("torch.OutOfMemoryError: CUDA out of memory.\n")

        def classes():
            answer = httpx.get(f"http://{address}/api/v1/classes", trust_env=False)
            return [found["class"] for found in answer.json()["classes"]]

        assert wait_for(classes, "the error") == ["cuda_out_of_memory"]
        service.terminate()
        assert service.wait(60) == 0


def test_the_compose_files_parts_fit_together(tmp_path):
    text = check("docker-compose", "--file", DEPLOY / "compose/compose.yaml", "config", "--format", "json")
    services = json.loads(text)["services"]
    mounts = {v["target"]: Path(v["source"]) for each in services.values() for v in each.get("volumes", [])}
    ports = {name: service["ports"][0] for name, service in services.items()}
    addresses = {name: f"{name}:{port['target']}" for name, port in ports.items()}
    assert [source for source in mounts.values() if not source.exists()] == []
    assert {port["host_ip"] for port in ports.values()} == {"127.0.0.1"}

    command, *flags = services["traintail"]["command"]
    options = load_options(command_module(command).Options, command, flags, {}, set)
    assert options.listen == f"0.0.0.0:{ports['traintail']['target']}"

    for target, source in mounts.items():
        if target.startswith("/etc/prometheus/"):
            (tmp_path / Path(target).name).write_text(source.read_text())
    promtool("check", "config", tmp_path / "prometheus.yml")
    targets = re.findall(r'targets: \["(.*)"\]', (tmp_path / "prometheus.yml").read_text())
    assert targets == [addresses["traintail"], addresses["alertmanager"]]

    def provisioned(kind):
        [file] = mounts[f"/etc/grafana/provisioning/{kind}"].iterdir()
        return yaml.safe_load(file.read_text())

    assert provisioned("datasources")["datasources"][0]["url"] == f"http://{addresses['prometheus']}"
    folder = provisioned("dashboards")["providers"][0]["options"]["path"]
    home = Path(services["grafana"]["environment"]["GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH"])
    assert (mounts[folder] / home.relative_to(folder)).is_file()


def test_the_workflows_pass_actionlint():
    workflows = list(REPOSITORY.glob(".github/workflows/*.yml"))
    assert workflows
    check("actionlint", *workflows)


def run_batch_script(folder, log="slurm-7.out", **stand_ins):
    """Returns the script's exit status."""
    for name, script in stand_ins.items():
        (folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / name).chmod(0o755)
    environment = os.environ | {"PATH": f"{folder}:{os.defpath}"}
    command = ["bash", DEPLOY / "slurm/train.sbatch"]
    with running(command, folder / log, env=environment, start_new_session=True) as job:
        return job.wait(60)


@pytest.mark.parametrize(
    ("srun", "status", "lines", "diagnosis"),
    [
        ("exit 0", 0, ["start", "exit 0"], "finished"),
        ("exit 3", 3, ["start", "exit 3"], "exited with status 3"),
        ("kill -TERM $PPID", 143, ["start", "signal TERM", "exit 143"], "no failure"),
    ],
)
def test_the_batch_script_writes_the_wrappers_lines(tmp_path, srun, status, lines, diagnosis):
    assert run_batch_script(tmp_path, srun=srun, traintail=f'exec {TRAINTAIL} "$@"') == status
    assert (tmp_path / "slurm-7.out").read_text().splitlines() == [f"traintail: {line}" for line in lines]
    assert diagnosis in (tmp_path / "slurm-7.diagnosis").read_text()


@pytest.mark.parametrize(
    ("log", "diagnosis"),
    [
        ("train.101", "train.101.diagnosis"),
        ("train.102.log", "train.102.diagnosis"),
        ("j.doe/train-103", "j.doe/train-103.diagnosis"),
    ],
)
def test_each_log_gets_a_diagnosis_of_its_own(tmp_path, log, diagnosis):
    (tmp_path / log).parent.mkdir(exist_ok=True)
    assert run_batch_script(tmp_path, log, srun="exit 3", traintail=f'exec {TRAINTAIL} "$@"') == 3
    assert list(tmp_path.rglob("*.diagnosis")) == [tmp_path / diagnosis]
    assert "exited with status 3" in (tmp_path / diagnosis).read_text()


def test_the_diagnosis_lies_beside_the_errors_where_the_output_is_no_file(tmp_path):
    script = f"srun() {{ :; }}; traintail() {{ echo $*; }}; . {DEPLOY}/slurm/train.sbatch"
    with open(errors := tmp_path / "train.err", "w") as file:
        subprocess.run(["bash", "-c", script], stdout=subprocess.PIPE, stderr=file, check=True, timeout=60)
    assert (tmp_path / "train.diagnosis").read_text() == f"scan {errors} {errors}\n"


def test_the_batch_script_keeps_its_status_and_its_last_line_without_traintail(tmp_path):
    assert run_batch_script(tmp_path, srun="exit 0") == 0
    assert (tmp_path / "slurm-7.out").read_text().endswith("traintail: exit 0\n")


def test_the_batch_scripts_scan_outlives_slurms_late_sigterm(tmp_path):
    """At a time limit Slurm stops the step first, and the script's processes a moment later."""
    verdict = "slurmstepd: error: *** STEP 7.0 ON n1 CANCELLED AT 2025-01-01T10:00:00 DUE TO TIME LIMIT ***"
    stand_ins = {
        "srun": f"echo '{verdict}'; exit 143",
        "traintail": f'kill -TERM 0; exec {TRAINTAIL} "$@"',
    }
    assert run_batch_script(tmp_path, **stand_ins) == 143
    assert "time_limit" in (tmp_path / "slurm-7.diagnosis").read_text()
