"""`traintail notify` sends a test message on each route."""

import os

from pydantic import Field

from traintail.errors import UserError
from traintail.notify.options import RouteOptions


class Options(RouteOptions):
    """Sends a test message on each route. Exits with 1 if one of them fails."""

    owner: str | None = Field(None, title="NAME", description="The name for `{owner}` in a route's URL.")
    namespace: str | None = Field(
        None, title="NAME", description="The name for `{namespace}` in a route's URL."
    )


def main(options: Options) -> int:
    from traintail.notify.routes import routes_of

    if not (routes := routes_of(options, os.environ)):
        raise UserError("there is no route to test: give --notify URL, or --config FILE with `routes`")
    failures = 0
    for route in routes:
        failure = route.send_test(options.namespace or "", options.owner, options.page_url)
        print(f"{route.name}: {f'failed: {failure}' if failure else 'sent'}")
        failures += bool(failure)
    return int(bool(failures))
