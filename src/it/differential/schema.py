"""An Iceberg schema, and what a stored row means under it.

A value is None, a bool, a float, bytes (strings and UUIDs too), an int (an unscaled decimal, or a
date or time in its column's unit), a dict by field id, a list, or a list of pairs for a map.
"""

import struct
import uuid
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta

NESTED = ("struct", "list", "map")
FLOATS = ("float", "double")
BYTES = ("string", "binary", "fixed", "uuid")
MICROS = ("timestamp", "timestamptz")
NANOS = ("timestamp_ns", "timestamptz_ns")


@dataclass(eq=False)
class Field:
    id: int
    name: str
    kind: str
    required: bool = False
    children: list["Field"] = field(default_factory=list)
    size: int = 0  # The precision of a decimal, or the length of a fixed.
    scale: int = 0
    default: object = None
    former_names: list[str] = field(default_factory=list)
    dropped: list["Field"] = field(default_factory=list)

    def walk(self) -> Iterator["Field"]:
        yield self
        for child in self.children:
            yield from child.walk()

    def paths(self) -> Iterator[tuple["Field", ...]]:
        """The way to each primitive that is in no list or map."""
        for child in self.children:
            if child.kind == "struct":
                yield from ((child, *path) for path in child.paths())
            elif child.kind not in NESTED:
                yield (child,)


def type_json(of: Field):
    match of.kind, of.children:
        case "struct", children:
            return {"type": "struct", "fields": [_field_json(child) for child in children]}
        case "list", [element]:
            return {
                "type": "list",
                "element-id": element.id,
                "element": type_json(element),
                "element-required": element.required,
            }
        case "map", [key, value]:
            return {
                "type": "map",
                "key-id": key.id,
                "key": type_json(key),
                "value-id": value.id,
                "value": type_json(value),
                "value-required": value.required,
            }
    sized = {"decimal": f"decimal({of.size}, {of.scale})", "fixed": f"fixed[{of.size}]"}
    return sized.get(of.kind, of.kind)


def _field_json(of: Field) -> dict:
    json = {"id": of.id, "name": of.name, "required": of.required, "type": type_json(of)}
    if of.default is not None:
        json["initial-default"] = value_json(of, of.default)
    return json


def mapping_json(parent: Field) -> list:
    """The name mapping as Iceberg keeps it: with former names, and with dropped fields."""
    return [
        {
            "field-id": child.id,
            "names": [*child.former_names, child.name],
            **({"fields": mapping_json(child)} if child.children else {}),
        }
        for child in parent.children + parent.dropped
    ]


def value_json(of: Field, value):
    """The specification's JSON for a primitive. A ValueError or OverflowError if it has none."""
    if value is None or of.kind in ("boolean", "int", "long", *FLOATS):
        return value
    match of.kind:
        case "decimal":
            digits = str(abs(value)).zfill(of.scale + 1)
            point = len(digits) - of.scale
            return "-" * (value < 0) + digits[:point] + "." * (of.scale > 0) + digits[point:]
        case "string":
            return value.decode()
        case "uuid":
            return str(uuid.UUID(bytes=value))
        case "binary" | "fixed":
            return value.hex().upper()
        case "date":
            return (date(1970, 1, 1) + timedelta(days=value)).isoformat()
    micros, nanos = divmod(value, 1000) if of.kind in NANOS else (value, None)
    text = (datetime(1970, 1, 1) + timedelta(microseconds=micros)).isoformat("T", "microseconds")
    text += "" if nanos is None else f"{nanos:03}"
    return text[11:] if of.kind == "time" else text + "+00:00" * ("tz" in of.kind)


def from_binary(of: Field, data: bytes):
    """Reads the specification's binary form of a primitive, as in a bound."""
    if of.kind in BYTES:
        return data
    if of.kind in FLOATS:
        return struct.unpack("<f" if len(data) == 4 else "<d", data)[0]
    number = int.from_bytes(data, "big" if of.kind == "decimal" else "little", signed=True)
    return bool(number) if of.kind == "boolean" else number


def project(of: Field, value, partition: dict):
    """What a stored value is under this field, in a form that compares exactly and hashes."""
    if value is None:
        return None
    match of.kind, of.children:
        case "struct", children:
            return tuple(project(c, _child(c, value, partition), partition) for c in children)
        case "list", [element]:
            return tuple(project(element, item, partition) for item in value)
        case "map", [key, item]:
            return tuple((project(key, k, {}), project(item, v, {})) for k, v in value)
    # As text, NaN equals itself and the two zeros differ.
    return repr(value) if of.kind in FLOATS else value


def lookup(path: tuple[Field, ...], row: dict, partition: dict):
    for step in path:
        row = None if row is None else _child(step, row, partition)
    return row


def _child(of: Field, parent: dict, partition: dict):
    return parent[of.id] if of.id in parent else partition.get(of.id, of.default)


def fits(of: Field, value) -> bool:
    """Whether the field's type can hold a projected value."""
    if value is None:
        return True
    match of.kind, of.children:
        case "struct", children:
            return all(map(fits, children, value))
        case "list", [element]:
            return all(fits(element, item) for item in value)
        case "map", [key, item]:
            return all(fits(key, k) and fits(item, v) for k, v in value)
    if of.kind in ("int", "long", "time", *MICROS, *NANOS):
        limit = 2**31 if of.kind == "int" else 2**63
        return isinstance(value, int) and -limit <= value < limit
    return True
