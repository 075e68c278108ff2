"""This module tells a newcomer what to look at in the demo, and where."""

from traintail.demo.runs import Run
from traintail.demo.scenario import NOISY, ON_BAD_NODE, SILENT


def _page_of(run: Run) -> str:
    return f"/jobs?namespace={run.namespace}&name={run.job}"


_STOPS = (
    ("An unknown error to triage", "/classes?inbox=true&by_rule=false"),
    ("A death with no error in the log", _page_of(SILENT)),
    ("A noisy job that alerts nobody", _page_of(NOISY)),
    ("A verdict to retry on other nodes", _page_of(ON_BAD_NODE)),
    ("One class with several variants", "/classes/module_not_found"),
    ("What failures cost each owner", "/costs"),
)


def tour(url: str) -> list[str]:
    width = max(len(what) for what, _ in _STOPS)
    return [
        f"this cluster is simulated, and some of its jobs are about to fail: open {url}/",
        "after about 15 seconds, look at these:",
        *(f"{what:<{width}}  {url}{path}" for what, path in _STOPS),
        "Ctrl-C ends the demo",
    ]
