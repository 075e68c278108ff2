"""This module calls the API server, as the service account that traintail runs under."""

import contextlib
import ssl
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import msgspec

from traintail.errors import UserError
from traintail.renewed_files import Renewed
from traintail.sources.kubernetes.metadata import Metadata, Pod

if TYPE_CHECKING:
    import httpx

_TIMEOUT_SECONDS = 3.0  # This is short, since reading waits for the answer.
_BACKGROUND_TIMEOUT_SECONDS = 30.0
_PAGE_SIZE = 500
_T = TypeVar("_T")


class NoAnswerError(Exception):
    def __init__(self, message: str = "", status: int | None = None) -> None:
        super().__init__(message)
        self.status = status  # This is the HTTP status, if the server gave one.


class PodChange(NamedTuple):
    kind: str  # This is `ADDED`, `MODIFIED`, `DELETED` or `BOOKMARK`.
    version: str
    pod: Pod | None  # A bookmark has none.


class _ListMetadata(msgspec.Struct, rename="camel"):
    resource_version: str = ""
    next_page: str = msgspec.field(default="", name="continue")


class _PodList(msgspec.Struct):
    metadata: _ListMetadata
    items: list[Pod] | None = None


class _WatchEvent(msgspec.Struct):
    type: str
    object: msgspec.Raw


class _Object(msgspec.Struct):
    metadata: Metadata


class _Status(msgspec.Struct):
    code: int = 0
    reason: str = ""


class ApiServer:
    def __init__(self, service_account: str, environment: Mapping[str, str]) -> None:
        import httpx  # It is imported late, since a sidecar with no hub never needs it.

        host, port = environment.get("KUBERNETES_SERVICE_HOST"), environment.get("KUBERNETES_SERVICE_PORT")
        if not host:
            raise UserError("--kubernetes needs KUBERNETES_SERVICE_HOST, which every pod is given")
        self._url = f"https://{f'[{host}]' if ':' in host else host}:{port or 443}"
        self._token, ca = Path(service_account, "token"), Path(service_account, "ca.crt")

        def connect() -> httpx.Client:
            try:
                self._token.read_bytes()
                return httpx.Client(verify=ssl.create_default_context(cafile=ca), trust_env=False)
            except OSError as error:
                raise UserError(
                    f"--kubernetes needs `token` and `ca.crt` in {service_account} (--service-account): "
                    f"{error.strerror}"
                ) from None

        self._http = Renewed([ca], connect)

    def pod(self, namespace: str, name: str) -> Pod | None:
        """Fetch a pod, or return None if there is no such pod."""
        return self._get("/api/v1", namespace, "pods", name, Pod)

    def ray_cluster(self, namespace: str, name: str) -> Metadata | None:
        """Fetch a RayCluster's metadata, or return None if there is no such cluster."""
        found = self._get("/apis/ray.io/v1", namespace, "rayclusters", name, _Object)
        return found.metadata if found else None

    def list_pods(self, node: str | None, *, may_be_stale: bool) -> tuple[list[Pod], str]:
        """Return the pods and the version to watch from. A list that may be stale spares etcd."""
        pods: list[Pod] = []
        start = {"resourceVersion": "0"} if may_be_stale else {}
        while True:
            query = {**_on_node(node), "limit": _PAGE_SIZE, **start}
            with self._request("GET", "/api/v1/pods", _BACKGROUND_TIMEOUT_SECONDS, params=query) as response:
                page = msgspec.json.decode(response.read(), type=_PodList)
            pods += page.items or []
            if not page.metadata.next_page:
                return pods, page.metadata.resource_version
            start = {"continue": page.metadata.next_page}

    def watch_pods(self, node: str | None, version: str, seconds: int) -> Iterator[PodChange]:
        """Yield changes for so many seconds. The first is a bookmark that says that the watch is open."""
        query = {"watch": 1, "allowWatchBookmarks": True, "resourceVersion": version, **_on_node(node)}
        query["timeoutSeconds"] = seconds
        timeout = seconds + _BACKGROUND_TIMEOUT_SECONDS
        with self._request("GET", "/api/v1/pods", timeout, params=query) as response:
            yield PodChange("BOOKMARK", version, None)
            unfinished = b""
            for data in response.iter_bytes():  # `iter_lines` would also split at U+0085 in a message.
                *lines, unfinished = (unfinished + data).split(b"\n")
                yield from map(self._change_of, lines)

    def create_event(self, namespace: str, event: Mapping[str, object]) -> None:
        """Create an Event, unless one of its name exists."""
        path = f"/apis/events.k8s.io/v1/namespaces/{namespace}/events"
        try:
            with self._request("POST", path, _BACKGROUND_TIMEOUT_SECONDS, json=event) as response:
                response.read()
        except NoAnswerError as error:
            if error.status != 409:
                raise

    def allows(self, verb: str, group: str, resource: str) -> bool:
        """Ask whether the service account may do this in every namespace."""
        review = {"spec": {"resourceAttributes": {"verb": verb, "group": group, "resource": resource}}}
        path = "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews"
        with self._request("POST", path, json=review) as response:
            return bool(msgspec.json.decode(response.read())["status"]["allowed"])

    def _get(self, api: str, namespace: str, resource: str, name: str, kind: type[_T]) -> _T | None:
        try:
            with self._request("GET", f"{api}/namespaces/{namespace}/{resource}/{name}") as response:
                return msgspec.json.decode(response.read(), type=kind)
        except NoAnswerError as error:
            if error.status == 404:
                return None
            if error.status == 403:
                raise NoAnswerError(f"{error} (the service account needs `get` on {resource})", 403) from None
            raise

    def _change_of(self, line: bytes) -> PodChange:
        event = msgspec.json.decode(line, type=_WatchEvent)
        if event.type == "ERROR":  # An expired version is told in this way, after HTTP 200.
            status = msgspec.json.decode(event.object, type=_Status)
            raise NoAnswerError(f"{self._url}: {status.code} {status.reason}", status.code)
        if event.type == "BOOKMARK":
            bookmark = msgspec.json.decode(event.object, type=_Object)
            return PodChange(event.type, bookmark.metadata.resource_version, None)
        pod = msgspec.json.decode(event.object, type=Pod)
        return PodChange(event.type, pod.metadata.resource_version, pod)

    @contextlib.contextmanager
    def _request(
        self, method: str, path: str, seconds: float = _TIMEOUT_SECONDS, **content: Any
    ) -> Iterator["httpx.Response"]:
        """Give a successful response. Any failure, also in reading or decoding it, is a `NoAnswerError`."""
        import httpx

        try:
            token = self._token.read_text().strip()  # It is read each time, since the kubelet renews it.
            headers = {"Authorization": f"Bearer {token}"}
            timeout = httpx.Timeout(seconds, connect=_TIMEOUT_SECONDS)
            with self._http.current().stream(
                method, self._url + path, headers=headers, timeout=timeout, **content
            ) as response:
                if not response.is_success:
                    response.read()  # Only then can the connection be used again.
                    status = response.status_code
                    raise NoAnswerError(f"{self._url}: {status} {response.reason_phrase}", status)
                yield response
        except (httpx.HTTPError, httpx.InvalidURL, OSError, ValueError, msgspec.DecodeError) as error:
            raise NoAnswerError(f"{self._url}: {str(error) or type(error).__name__}") from None


def _on_node(node: str | None) -> dict[str, str]:
    return {"fieldSelector": f"spec.nodeName={node}"} if node else {}
