"""A file's schema and rows in Avro's terms, for parquet-avro."""

import struct

from differential.layout import Column


def schema(column: Column):
    match column.kind:
        case "struct":
            fields = [{"name": child.name, "type": schema(child)} for child in column.children]
            of = {"type": "record", "name": f"t{column.id}", "fields": fields}
        case "list":
            of = {"type": "array", "items": schema(column.children[0])}
        case "map":
            of = {"type": "map", "values": schema(column.children[1])}
        case _:
            of = column.form.avro
            if _type(column) in ("fixed", "enum"):
                of = {**of, "name": f"t{column.id}"}
    return of if column.required else ["null", of]


def ids_by_path(parent: Column, two_level: bool, path: str = "") -> dict[str, int]:
    ids = {}
    for child in parent.children:
        name = {
            "struct": child.name,
            "list": "array" if two_level else "list/element",
            "map": f"key_value/{child.name}",
        }[parent.kind]
        if child.has_id:
            ids[f"{path}/{name}"] = child.id
        ids |= ids_by_path(child, two_level, f"{path}/{name}")
    return ids


def encode(column: Column, value) -> bytes:
    if column.required:
        return _present(column, value)
    return _long(0) if value is None else _long(1) + _present(column, value)


def _present(column: Column, value) -> bytes:
    match column.kind, column.children:
        case "struct", children:
            return b"".join(encode(child, value[child.id]) for child in children)
        case "list", [element]:
            return _block([encode(element, item) for item in value])
        case "map", [_, item]:
            return _block([_long(len(k)) + k + encode(item, v) for k, v in value])
    avro, value = column.form.avro, column.form.stored(value)
    if column.kind == "decimal":
        value = value.to_bytes(avro.get("size", value.bit_length() // 8 + 1), "big", signed=True)
    match _type(column):
        case "boolean":
            return bytes([value])
        case "int" | "long":
            return _long(value)
        case "float" | "double" as name:
            return struct.pack("<" + name[0], value)
        case "enum":
            return _long(avro["symbols"].index(value.decode()))
        case "fixed":
            return value
    return _long(len(value)) + value


def _type(column: Column) -> str:
    avro = column.form.avro
    return avro if isinstance(avro, str) else avro["type"]


def _block(items: list[bytes]) -> bytes:
    return (_long(len(items)) + b"".join(items) if items else b"") + _long(0)


def _long(number: int) -> bytes:
    return varint(zigzag(number))


def zigzag(number: int) -> int:
    return 2 * number if number >= 0 else -2 * number - 1


def varint(number: int) -> bytes:
    out = bytearray()
    while number > 0x7F:
        out.append(number & 0x7F | 0x80)
        number >>= 7
    return bytes([*out, number])
