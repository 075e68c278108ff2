"""This module changes one place in a YAML document, even if anchors or merge keys share it with others."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ruamel.yaml.comments import CommentedMap, CommentedSeq

from traintail.errors import UserError


@dataclass(frozen=True)
class YamlPath:
    """A YAML path points at a value in a document. The value need not exist yet."""

    document: Any
    path: tuple[str | int, ...] = ()

    def __truediv__(self, key: str | int) -> "YamlPath":
        return YamlPath(self.document, (*self.path, key))

    def __str__(self) -> str:
        return "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in self.path).lstrip(".")

    def get(self) -> Any:
        if not self.path:
            return self.document
        parent, key = YamlPath(self.document, self.path[:-1]), self.path[-1]
        return parent.sequence()[key] if isinstance(key, int) else parent.mapping().get(key)

    def mapping(self) -> Any:
        return self._checked(dict, "a mapping")

    def sequence(self) -> Any:
        return self._checked(list, "a list")

    def items(self) -> list["YamlPath"]:
        return [self / index for index in range(len(self.sequence()))]

    def find(self, key: str, value: str) -> "YamlPath | None":
        return next((item for item in self.items() if (item / key).get() == value), None)

    def set(self, value: Any) -> None:
        if self.get() != value:
            YamlPath(self.document, self.path[:-1]).editable(CommentedMap)[self.path[-1]] = value

    def put(self, item: dict[str, Any]) -> None:
        """Append an item to this list, or replace the item that has the same name."""
        if existing := self.find("name", item["name"]):
            existing.set(item)
        else:
            self.editable(CommentedSeq).append(item)

    def editable(self, kind: type) -> Any:
        """Return the collection here. Create it if it is missing, and copy it first if it is shared."""
        if not self.path:
            return self.document
        parent = YamlPath(self.document, self.path[:-1]).editable(CommentedMap)
        node = self.get()
        if node is None or _occurrences(node, self.document) > 1:
            node = parent[self.path[-1]] = kind() if node is None else _copy(node)
        return node

    def _checked(self, kind: type, name: str) -> Any:
        value = self.get()
        if value is not None and not isinstance(value, kind):
            raise UserError(f"{self} should be {name}")
        return kind() if value is None else value


def collections_in(document: Any) -> Iterator[Any]:
    """Yield each mapping and list, once for each reference to it. An alias cannot make this loop."""
    seen, pending = set(), [document]
    while pending:
        if isinstance(current := pending.pop(), dict | list):
            yield current
            if id(current) not in seen:
                seen.add(id(current))
                pending += current.values() if isinstance(current, dict) else current
                pending += getattr(current, "merge", [])


def plain_copy(value: Any) -> Any:
    """Copy nested mappings without their comments and anchors, which must not appear twice."""
    return {key: plain_copy(item) for key, item in value.items()} if isinstance(value, dict) else value


def _occurrences(node: Any, document: Any) -> int:
    return sum(each is node for each in collections_in(document))


def _copy(node: Any) -> Any:
    copy = CommentedMap(node.items()) if isinstance(node, dict) else CommentedSeq(node)
    if getattr(node, "fa", None) and node.fa.flow_style():
        copy.fa.set_flow_style()
    return copy
