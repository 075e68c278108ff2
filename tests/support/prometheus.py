"""A real Prometheus on loopback."""

import contextlib
import json
import subprocess
from urllib.parse import urlsplit

import httpx

from tests.support.needs import program
from tests.support.processes import free_port, running, wait_for


class Prometheus:
    def __init__(self, url, targets_file):
        self.url = url
        self._targets_file = targets_file
        self._client = httpx.Client(base_url=url, timeout=60, trust_env=False)

    def get(self, route, **parameters):
        answer = self._client.get(f"/api/v1/{route}", params=parameters).json()
        assert answer["status"] == "success", f"{answer} for {parameters}"
        return answer["data"]

    def query(self, expression):
        """A list of (labels, value)."""
        return [
            (row["metric"], float(row["value"][1])) for row in self.get("query", query=expression)["result"]
        ]

    def value(self, expression):
        """The value of a query that gives one series, or None while it gives none."""
        rows = self.query(expression)
        assert len(rows) <= 1, rows
        return rows[0][1] if rows else None

    def firing(self, name):
        alerts = self.get("alerts")["alerts"]
        return [a for a in alerts if a["labels"]["alertname"] == name and a["state"] == "firing"]

    def scrape(self, *urls):
        """Replaces the targets."""
        draft = self._targets_file.with_suffix(".draft")
        draft.write_text(json.dumps([{"targets": [urlsplit(url).netloc for url in urls]}]))
        draft.replace(self._targets_file)


def is_ready(url):
    with contextlib.suppress(httpx.TransportError):
        return httpx.get(f"{url}/-/ready", trust_env=False).is_success
    return False


@contextlib.contextmanager
def prometheus(folder, *urls, rules=None, alertmanager=None, every="1s", flags=()):
    """Scrapes `urls` and evaluates the file `rules` at this interval. It takes about 5 s to find a target."""
    folder.mkdir(parents=True, exist_ok=True)
    server = Prometheus(f"http://127.0.0.1:{free_port()}", folder / "targets.json")
    server.scrape(*urls)
    config = {
        "global": {"scrape_interval": every, "evaluation_interval": every},
        "scrape_configs": [{"job_name": "traintail", "file_sd_configs": [{"files": ["targets.json"]}]}],
        "rule_files": [str(rules)] if rules else [],
    }
    if alertmanager:
        config["alerting"] = {
            "alertmanagers": [{"static_configs": [{"targets": [urlsplit(alertmanager).netloc]}]}]
        }
    (folder / "prometheus.yml").write_text(json.dumps(config))
    command = [
        program("prometheus"),
        f"--config.file={folder}/prometheus.yml",
        f"--storage.tsdb.path={folder}/data",
        f"--web.listen-address={urlsplit(server.url).netloc}",
        "--rules.alert.resend-delay=1s",
        *flags,
    ]
    with running(command, folder / "prometheus.log"):
        wait_for(lambda: is_ready(server.url), "Prometheus to start")
        yield server


def promtool(*arguments, **options):
    """Fails the test with promtool's own words."""
    done = subprocess.run(
        [program("promtool"), *map(str, arguments)], capture_output=True, text=True, timeout=120, **options
    )
    assert done.returncode == 0, done.stdout + done.stderr
