"""The client posts requests to a hub, and turns each kind of failure into a `DeliveryError`."""

import ssl

import httpx
import msgspec

from traintail.errors import UserError
from traintail.hub.options import ClientOptions
from traintail.hub.wire import MessageT, pack
from traintail.renewed_files import Renewed

_TIMEOUT = httpx.Timeout(30.0, connect=5.0)


class DeliveryError(Exception):
    def __init__(self, text: str, *, is_content: bool = False, is_busy: bool = False) -> None:
        super().__init__(text)
        self.is_content = is_content  # The content was refused, so sending it again is of no use.
        self.is_busy = is_busy


class _Refusal(msgspec.Struct):
    error: str
    reason: str = ""


class HubClient:
    def __init__(self, options: ClientOptions) -> None:
        self.url = options.hub or ""
        headers = {"Content-Type": "application/json", "Content-Encoding": "gzip"}
        if options.hub_token:
            headers["Authorization"] = f"Bearer {options.hub_token}"

        def connect() -> httpx.Client:
            # A trainer's environment often names a proxy to the internet, which cannot reach a hub.
            return httpx.Client(headers=headers, verify=_trust(options), timeout=_TIMEOUT, trust_env=False)

        self._http = Renewed([options.hub_ca], connect)

    def post(self, path: str, message: object, answer: type[MessageT]) -> MessageT:
        try:
            response = self._http.current().post(self.url + path, content=pack(message))
        except (httpx.HTTPError, httpx.InvalidURL, OSError, UnicodeError) as error:
            hint = " (give its CA with --hub-ca)" if "CERTIFICATE_VERIFY_FAILED" in str(error) else ""
            raise DeliveryError(f"{str(error) or type(error).__name__}{hint}") from None
        if response.status_code != 200:
            raise _error_of(response)
        try:
            return msgspec.json.decode(response.content, type=answer)
        except (msgspec.DecodeError, UnicodeError):
            raise DeliveryError("the answer is not a hub's") from None

    def close(self) -> None:
        self._http.current().close()


def _trust(options: ClientOptions) -> ssl.SSLContext:
    if not (options.hub or "").startswith("https:"):
        if options.hub_ca:
            raise UserError("--hub-ca needs a --hub that begins with https://")
        return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # It is unused, and the system's CAs take memory.
    try:
        return ssl.create_default_context(cafile=options.hub_ca)
    except ssl.SSLError:
        raise UserError(f"{options.hub_ca}: holds no PEM certificate (--hub-ca)") from None
    except OSError as error:
        raise UserError(f"cannot read {options.hub_ca}: {error.strerror} (--hub-ca)") from None


def _error_of(response: httpx.Response) -> DeliveryError:
    try:
        refusal = msgspec.json.decode(response.content, type=_Refusal)
    except (msgspec.DecodeError, UnicodeError):
        refusal = _Refusal(response.reason_phrase)
    status = response.status_code
    hint = " (is that the address of a `traintail hub`?)" if status in (404, 405) else ""
    # Only the hub's own reason marks a batch as bad, since a misconfigured proxy answers 400 to everything.
    is_content = refusal.reason == "malformed" or status == 413
    return DeliveryError(
        f"{status} {refusal.error[:400]}{hint}", is_content=is_content, is_busy=status == 429
    )
