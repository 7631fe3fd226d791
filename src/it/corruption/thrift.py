"""Thrift's compact protocol, as a tree that can be made to lie. A struct is a dict by field id."""

import io
from collections.abc import Iterator
from dataclasses import dataclass

from differential.avro import varint, zigzag

TRUE, FALSE, BYTE, I16, I32, I64, DOUBLE, BINARY, LIST, STRUCT = 1, 2, 3, 4, 5, 6, 7, 8, 9, 12


@dataclass(eq=False)
class Node:
    """claim: the length to write for a binary or a list, instead of the true one."""

    type: int
    value: object
    element: int = 0
    claim: int | None = None

    def __getitem__(self, key: int) -> "Node":
        return self.value[key]

    def get(self, key: int, default=None):
        return self.value[key].value if key in self.value else default

    def walk(self, path: str = "") -> Iterator[tuple[str, "Node"]]:
        yield path, self
        if self.type in (LIST, STRUCT):
            for key, child in enumerate(self.value) if self.type == LIST else self.value.items():
                yield from child.walk(f"{path}[{key}]" if self.type == LIST else f"{path}.{key}")


def read_varint(stream: io.BytesIO) -> int:
    number = shift = 0
    while (byte := stream.read(1)) and byte[0] & 0x80:
        number |= (byte[0] & 0x7F) << shift
        shift += 7
    return number | int.from_bytes(byte) << shift


def _signed(stream: io.BytesIO) -> int:
    number = read_varint(stream)
    return number >> 1 ^ -(number & 1)


def read(stream: io.BytesIO, of: int = STRUCT) -> Node:
    if of == STRUCT:
        fields, key = {}, 0
        while head := stream.read(1)[0]:
            key = key + (head >> 4) if head >> 4 else _signed(stream)
            kind = head & 15
            fields[key] = Node(kind, b"") if kind in (TRUE, FALSE) else read(stream, kind)
        return Node(of, fields)
    if of == LIST:
        head = stream.read(1)[0]
        size = read_varint(stream) if head >> 4 == 15 else head >> 4
        return Node(of, [read(stream, head & 15) for _ in range(size)], head & 15)
    if of in (I16, I32, I64):
        return Node(of, _signed(stream))
    return Node(of, stream.read(read_varint(stream) if of == BINARY else 8 if of == DOUBLE else 1))


def write(node: Node) -> bytes:
    if node.type in (I16, I32, I64):
        return varint(zigzag(node.value))
    size = len(node.value) if node.claim is None else node.claim
    if node.type == BINARY:
        return varint(size) + node.value
    if node.type == LIST:
        head = bytes([min(size, 15) << 4 | node.element]) + (varint(size) if size >= 15 else b"")
        return head + b"".join(map(write, node.value))
    if isinstance(node.value, bytes):
        return node.value
    parts, last = [], 0
    for key, child in sorted(node.value.items()):
        if key - last <= 15:
            parts.append(bytes([key - last << 4 | child.type]))
        else:
            parts.append(bytes([child.type]) + varint(zigzag(key)))
        parts.append(write(child))
        last = key
    return b"".join(parts) + b"\0"
