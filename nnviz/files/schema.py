"""The `.nnviz` format: JSON that a person can write by hand."""

import json
from dataclasses import replace
from math import isfinite
from os import PathLike
from pathlib import Path
from typing import Any, TypeGuard, TypeVar

import msgspec
from msgspec import Struct

from nnviz.data import DataSpec
from nnviz.errors import NnvizError, blaming
from nnviz.files.atomic import write_atomically
from nnviz.files.document import Document, Sample, Scene, Script, Stepping, default_sample
from nnviz.network import Edge, Network, Node, Topology
from nnviz.train import Coding, Curves, Settings

FORMAT = "nnviz"
VERSION = 1

T = TypeVar("T")
_TRAINING = ("data", "coding", "settings", "curves")


class _Edge(Struct, gc=False, omit_defaults=True):
    id: str
    source: str
    target: str
    weight: float
    label: str = ""
    frozen: bool = False


class _Network(Struct):
    nodes: list[Node]
    edges: list[_Edge]
    loss: str


class _Content(Struct, kw_only=True, omit_defaults=True):
    """What a file holds, and each of its scenes too. A scene without a network has the file's."""

    network: _Network | None = None
    sample: Sample | None = None
    stepping: Stepping | None = None
    data: DataSpec | None = None
    coding: Coding | None = None
    settings: Settings | None = None
    curves: Curves | None = None


class _Cover(Struct, kw_only=True, omit_defaults=True):
    format: str
    version: int
    title: str = ""
    scene: int | None = None
    scenes: list[dict[str, Any]] = []


def read_document(path: str | PathLike[str]) -> Document:
    """Open a `.nnviz` file. Raises `NnvizError` with the file, the place and the cause."""
    with blaming(path):
        return decode(Path(path).read_bytes())


def write_document(document: Document, path: str | PathLike[str]) -> None:
    """Save a `.nnviz` file. If that fails, the old file is left whole."""
    write_atomically(Path(path), encode(document))


def decode(content: bytes) -> Document:
    try:
        raw = json.loads(content)
        msgspec.json.encode(raw)  # JSON allows half of a surrogate pair, but that is not text.
    except json.JSONDecodeError as error:
        raise NnvizError(f"line {error.lineno}, column {error.colno}: not valid JSON ({error.msg})") from None
    except (ValueError, RecursionError):
        raise NnvizError("not an nnviz document: it is not readable as JSON text") from None
    if not isinstance(raw, dict) or raw.get("format") != FORMAT:
        raise NnvizError(f'not an nnviz document: it lacks "format": "{FORMAT}"')
    if raw.get("version", VERSION) != VERSION:
        raise NnvizError(f"its format version is {raw['version']!r}, but this nnviz reads version {VERSION}")
    cover, whole = _convert(raw, _Cover), _to_content(_convert(raw, _Content))
    scenes = []
    for number, scene in enumerate(cover.scenes):
        with blaming(f"scenes[{number}]"):
            scenes.append(Scene(_convert(scene, Script), _to_content(_convert(scene, _Content), whole)))
    _check_finite(raw)
    known = (*_Cover.__struct_fields__, *_Content.__struct_fields__)
    extra = {key: value for key, value in raw.items() if key not in known}
    return replace(whole, title=cover.title, scenes=tuple(scenes), scene=cover.scene, extra=extra)


def encode(document: Document) -> bytes:
    cover = msgspec.to_builtins(_Cover(format=FORMAT, version=VERSION, title=document.title, scene=document.scene))
    scenes = [msgspec.to_builtins(scene.script) | _from_content(scene.content, document) for scene in document.scenes]
    whole = cover | _from_content(document) | ({"scenes": scenes} if scenes else {}) | dict(document.extra)
    return (_laid_out(whole) + "\n").encode(errors="backslashreplace")


def _check_finite(raw: dict[str, Any]) -> None:
    """Python reads NaN and 1e999, which other programs do not. A network, the bulk of a file, checks its own."""
    waiting: list[tuple[str, dict[str, Any] | list[Any]]] = [("", raw)]
    while waiting:
        place, holder = waiting.pop()
        for key, value in holder.items() if isinstance(holder, dict) else enumerate(holder):
            is_bad = type(value) is float and not isfinite(value)
            if is_bad or (type(value) in (dict, list) and key != "network"):
                within = f"{place}[{key}]" if isinstance(key, int) else f"{place}.{key}"
                if is_bad:
                    raise NnvizError(f"`{within[1:]}` is not a finite number")
                waiting.append((within, value))


def _convert(raw: object, kind: type[T]) -> T:
    try:
        return msgspec.convert(raw, kind)
    except msgspec.ValidationError as error:
        raise NnvizError(str(error).replace("$.", "")) from None


def _to_content(record: _Content, outer: Document | None = None) -> Document:
    if record.network is not None:
        network = _to_network(record.network)
        sample = record.sample or default_sample(network)
    elif outer is not None:
        network, sample = outer.network, record.sample or outer.sample
    else:
        raise NnvizError('it lacks a "network"')
    training = {name: getattr(record, name) for name in _TRAINING}
    return Document(network, sample, stepping=record.stepping or Stepping(), **training)


def _from_content(document: Document, outer: Document | None = None) -> dict[str, Any]:
    is_shared = outer is not None and document.network == outer.network
    record = _Content(
        network=None if is_shared else _from_network(document.network),
        sample=None if is_shared and outer and document.sample == outer.sample else document.sample,
        stepping=None if document.stepping == Stepping() else document.stepping,
        **{name: getattr(document, name) for name in _TRAINING},
    )
    builtins: dict[str, Any] = msgspec.to_builtins(record)
    return builtins


def _to_network(record: _Network) -> Network:
    topology = Topology(record.nodes, (Edge(edge.id, edge.source, edge.target, edge.label) for edge in record.edges))
    frozen = (edge.id for edge in record.edges if edge.frozen)
    return Network(topology, [edge.weight for edge in record.edges], record.loss, frozen)


def _from_network(network: Network) -> _Network:
    edges = [
        _Edge(edge.id, edge.source, edge.target, weight, edge.label, edge.id in network.frozen)
        for edge, weight in zip(network.edges.values(), network.weights.tolist(), strict=True)
    ]
    return _Network(list(network.nodes.values()), edges, network.loss)


_on_one_line = json.JSONEncoder(ensure_ascii=False).encode


def _laid_out(value: object, indent: str = "") -> str:
    """JSON with a line per node and per edge, which is how people write it and what makes a useful diff."""
    inner = indent + "  "
    if isinstance(value, dict) and any(isinstance(item, dict) or _is_records(item) for item in value.values()):
        pairs = (f"{inner}{_on_one_line(key)}: {_laid_out(item, inner)}" for key, item in value.items())
        return "{\n" + ",\n".join(pairs) + f"\n{indent}}}"
    if _is_records(value):
        lines = _flat_records(value) or (_laid_out(item, inner) for item in value)
        return f"[\n{inner}" + f",\n{inner}".join(lines) + f"\n{indent}]"
    return _on_one_line(value)


def _flat_records(records: list[object]) -> list[str] | None:
    """A line for each, unless one holds another. This is a single call, as a network may have a million edges."""
    # A text in JSON never holds a raw line break, so the breaks show where the true commas are.
    text = json.dumps(records, ensure_ascii=False, separators=(",\n", ": "))
    if text.count("{") != len(records) or text.count("},\n{") != len(records) - 1:
        return None
    return text[1:-1].replace("},\n{", "}\n{").replace(",\n", ", ").split("\n")


def _is_records(value: object) -> TypeGuard[list[object]]:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)
