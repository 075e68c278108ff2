"""The real `traintail run --receive`, and requests as shippers make them."""

import contextlib
import json
import os

from tests.support import forms
from tests.support.daemon import RunningDaemon, daemon

TOKEN = "a-token-for-shippers"


class RunningReceiver(RunningDaemon):
    def send(self, body, path="/api/v1/logs", kind="application/json", compress=None, token=TOKEN):
        body = body.encode() if isinstance(body, str) else body
        headers = {"Authorization": f"Bearer {token}", "Content-Type": kind}
        headers |= {"Content-Encoding": "gzip"} if compress else {}
        return self.client.post(path, content=compress(body) if compress else body, headers=headers)

    def send_otlp(self, request, *, as_json=False, **options):
        if as_json:
            return self.send(json.dumps(request), "/v1/logs", **options)
        return self.send(forms.as_protobuf(request), "/v1/logs", "application/x-protobuf", **options)


@contextlib.contextmanager
def receiver(folder, *arguments):
    environment = os.environ | {"TRAINTAIL_HUB_TOKEN": TOKEN}
    with daemon(folder, "--receive", "--settle", "1s", *arguments, env=environment) as running:
        yield RunningReceiver(**vars(running))
