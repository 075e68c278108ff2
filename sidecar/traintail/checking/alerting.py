"""These checks follow a failure's two ways to a person: through Prometheus, and as a direct message."""

import os
from collections import Counter
from collections.abc import Iterator
from typing import Any

import httpx

from traintail.checking.results import Result, failed, ok, some_of, warning
from traintail.checking.running import LONG_WAIT_SECONDS, RunningDaemon
from traintail.errors import UserError
from traintail.grafana.alerts.documents import alerts
from traintail.grafana.options import AlertOptions
from traintail.notify.options import RouteOptions
from traintail.notify.routes import Route
from traintail.phrases import counted

_START = "traintail_start_timestamp_seconds"
_LOAD_RULES = (
    "Write them with `traintail alerts --out FILE`, name that file in `rule_files`, and reload Prometheus."
)


def check_prometheus(url: str, daemon: RunningDaemon) -> Iterator[Result]:
    def ask(route: str, **parameters: str) -> Any:
        answer = httpx.get(f"{url}/api/v1/{route}", params=parameters, trust_env=False, timeout=20)
        return answer.raise_for_status().json()["data"]

    try:
        # Relabelling may give a target any address, so the daemon is known by the time of its start.
        if (started := daemon.value(_START)) is not None:
            yield _scrapes(ask("query", query=f"{_START} == {started!r}")["result"], daemon)
        groups = ask("rules")["groups"]
        yield from _rules([rule for group in groups for rule in group["rules"]])
        if ask("alertmanagers")["activeAlertmanagers"]:
            yield ok("It sends its alerts to an Alertmanager.")
        else:
            yield failed(
                "It has no Alertmanager, so alerts reach nobody.", "Add one under `alerting` in its file."
            )
    except (httpx.HTTPError, httpx.InvalidURL, ValueError, LookupError, TypeError) as error:
        reason = (
            str(error).partition("\n")[0] if isinstance(error, httpx.HTTPError) else "it is another server"
        )
        remedy = "Give --prometheus the address of the server that evaluates the rules, as seen from here."
        yield failed(f"No Prometheus answers at {url}: {reason}", remedy)


def _scrapes(series: list[Any], daemon: RunningDaemon) -> Result:
    if not series:
        return failed(
            "It has not scraped this daemon since the daemon's start.",
            f"Wait for one scrape, or add the daemon ({daemon.url}) to `scrape_configs`. "
            "From another machine, that needs --listen :9877. "
            "With the chart, the monitors need the labels that Prometheus selects.",
        )
    targets = (f"{each['metric'].get('job')}/{each['metric'].get('instance')}" for each in series)
    return ok(f"It scrapes this daemon as {some_of(targets)}.")


def _rules(loaded: list[Any]) -> Iterator[Result]:
    wanted = Counter(alert.name for alert in alerts(AlertOptions.model_validate({})))
    ours = [rule for rule in loaded if "traintail" in rule["name"].lower()]
    found = Counter(rule["name"] for rule in ours if rule["name"] in wanted)
    if not found:
        yield failed("It has none of traintail's alert rules.", _LOAD_RULES)
    elif missing := wanted - found:
        yield warning(f"It lacks some of this release's alerts: {some_of(missing)}.", _LOAD_RULES)
    elif found >= wanted + wanted:
        yield failed("It has traintail's rules twice.", "Load them once, however many hubs there are.")
    else:
        yield ok(f"It has all {counted(len(wanted), 'alert')}.")
    if broken := [rule for rule in ours if rule.get("health") == "err"]:
        finding = (
            f"These rules fail: {some_of(rule['name'] for rule in broken)}. {broken[0].get('lastError')}"
        )
        yield failed(finding, _LOAD_RULES)


def check_routes(
    options: RouteOptions, daemon: RunningDaemon, send_as: tuple[str, str | None] | None
) -> Iterator[Result]:
    """Check each route. `send_as` has the namespace and the owner for a test message, if one is wanted."""
    for spec in options.route_specs():
        try:
            route = Route(spec, os.environ)
        except UserError as error:
            yield failed(str(error), "Correct the route's URL, or set its variable as the daemon has it.")
            continue
        remedy = "Check the route's URL, and that its receiver can be reached from here."
        waited = daemon.value("traintail_messages_oldest_age_seconds", route=route.name) or 0
        if send_as and (failure := route.send_test(*send_as, options.page_url)):
            yield failed(f"The route {route.name} failed: {failure}.", remedy)
        elif waited > LONG_WAIT_SECONDS:
            yield failed(f"A message on the route {route.name} has waited for {waited / 60:.0f} min.", remedy)
        elif send_as:
            yield ok(f"The route {route.name} took a test message.")
        else:
            yield ok(f"The route {route.name} has a valid URL. To send it a test message, add --send.")
