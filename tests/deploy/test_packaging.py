"""The package works away from the checkout, however it was installed."""

import json
import shutil
import subprocess
import sys
import sysconfig

import pytest

from tests.deploy.manifests import DEPLOY, IMAGE
from tests.support.needs import REPOSITORY, compiled_loops, program

OFFLINE = ["--no-index", "--no-deps", "--no-build-isolation", "--no-compile", "--ignore-installed"]
LOG = "RuntimeError: mat1 and mat2 shapes cannot be multiplied (64x784 and 512x10)\n"


def run(*command, status=0, **options):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=300, **options)
    assert result.returncode == status, result.stdout + result.stderr
    return result.stdout


def files_in(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    return {str(path.relative_to(folder)) for path in files}


@pytest.fixture
def source(tmp_path):
    """A copy, since a build litters its folder."""
    source = tmp_path / "source"
    shutil.copytree(
        REPOSITORY / "sidecar",
        source / "sidecar",
        ignore=shutil.ignore_patterns("*.egg-info", "*.pyc", "*.so", "*.c"),
    )
    for name in ("pyproject.toml", "setup.py", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(REPOSITORY / name, source)
    return source


def wheel(source):
    run(sys.executable, "-m", "build", "--no-isolation", source)  # By way of a source distribution.
    return next(source.glob("dist/*.whl"))


def git_url(source):
    git = [program("git"), "-C", source, "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for step in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "--no-verify", "-m", "All"]):
        run(*git, *step)
    return f"git+file://{source}"


@pytest.mark.parametrize(
    ("package", "has_compiler"), [pytest.param(wheel, True, marks=pytest.mark.slow), (git_url, False)]
)
@pytest.mark.slow
def test_an_installed_package_has_every_file_and_works(package, has_compiler, source, tmp_path, monkeypatch):
    if has_compiler:
        compiled_loops()
    else:
        monkeypatch.setenv("CC", program("false"))
    expected = files_in(source / "sidecar/traintail")
    folder = tmp_path / "venv"
    run(sys.executable, "-m", "venv", "--without-pip", folder)
    [packages] = folder.glob("lib/python*/site-packages")
    # Lends our dependencies. The link to the checkout is a .pth file too, and so is not followed.
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    install = [sys.executable, "-m", "pip", "--python", folder / "bin/python", "install"]
    run(*install, *OFFLINE, package(source))
    shutil.rmtree(source)

    installed = files_in(packages / "traintail")
    assert {name for name in installed if not (has_compiler and name.endswith(".so"))} == expected
    run(folder / "bin/python", "-m", "traintail.compiled", status=int(not has_compiler))
    assert run(folder / "bin/python", "-c", "import traintail; print(traintail)").count(str(packages)) == 1
    command = folder / "bin/traintail"
    report = json.loads(run(command, "scan", "-", "--format", "json", input=LOG, status=1, cwd=tmp_path))
    assert report["jobs"][0]["incidents"][0]["category"] == "shape"
    assert "mkfifo" in run(command, "inject", DEPLOY / "kubernetes/pytorch.yaml", "--image", IMAGE)
