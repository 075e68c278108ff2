"""Grafana's own npm libraries, from node/package.json."""

import json
import subprocess
from pathlib import Path

from tests.support.needs import REPOSITORY, lacking, program

NODE_FOLDER = Path(__file__).with_name("node")
BOARDS = {
    file.stem.removeprefix("traintail-"): json.loads(file.read_text())
    for file in sorted((REPOSITORY / "dashboards").glob("*.json"))
}


def panels_of(board):
    """Rows are left out, and the panels within them taken in."""
    return [inner for panel in board["panels"] for inner in panel.get("panels", [panel])]


def node(*arguments, **options):
    if not (NODE_FOLDER / "node_modules").is_dir():
        lacking("Grafana's libraries are missing (npm ci --prefix tests/dashboards/node)")
    command = [program("node"), *map(str, arguments)]
    return subprocess.run(command, cwd=NODE_FOLDER, capture_output=True, text=True, timeout=300, **options)


def run_script(name, given=None):
    done = node(name, input=json.dumps(given))
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)
