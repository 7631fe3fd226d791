"""Damage to a Parquet footer that leaves it well formed. Each function says what it did."""

from random import Random

from corruption import noise, thrift
from corruption.parquet import ParquetFile
from corruption.thrift import BINARY, I16, I32, I64, LIST, STRUCT, Node

_BITS = {I16: 16, I32: 32, I64: 64}


def change_number(random: Random, root: Node) -> str:
    path, node = random.choice([each for each in root.walk() if each[1].type in _BITS])
    truth, node.value = node.value, noise.lie(random, node.value, _BITS[node.type])
    return f"{path} was {truth}, and is {node.value}"


def change_shape(random: Random, root: Node) -> str:
    """Makes a length lie, nests structs thousands deep, or removes or doubles a member."""
    parts = [e for e in root.walk() if e[1].type in (BINARY, LIST, STRUCT) and e[1].value]
    path, node = random.choice(parts)
    if node.type == BINARY or (node.type == LIST and random.random() < 0.6):
        node.claim = noise.lie(random, len(node.value)) % 2**32
        return f"{path} claims the length {node.claim}"
    if node.type == STRUCT and random.random() < 0.2:
        depth = random.choice((50, 1000, 50_000))
        node.value[99] = Node(STRUCT, b"\x1c" * depth + bytes(depth + 1))
        return f"{path} has an unknown field {depth} structs deep"
    key = random.choice(list(node.value) if node.type == STRUCT else range(len(node.value)))
    if node.type == LIST and random.random() < 0.5:
        node.value.insert(key, node.value[key])
        return f"{path} has member {key} twice"
    del node.value[key]
    return f"{path} lacks member {key}"


def footer_number(random: Random, file: ParquetFile) -> str:
    return change_number(random, file.footer)


def footer_shape(random: Random, file: ParquetFile) -> str:
    return change_shape(random, file.footer)


def chunk_extent(random: Random, file: ParquetFile) -> str:
    chunk = random.choice(random.choice(file.footer.get(4)).get(1))[3]
    key = random.choice([key for key in (4, 5, 6, 7, 9, 11) if key in chunk.value])
    return f"field {key} of a chunk{change_number(random, chunk[key])}"


def schema_element(random: Random, file: ParquetFile) -> str:
    index = random.randrange(len(file.footer.get(2)))
    return f"in element {index}, {change_number(random, file.footer[2][index])}"


def deep_schema(random: Random, file: ParquetFile) -> str:
    """Wraps the first column in required groups, which change none of its levels."""
    depth = random.choice((30, 200, 1000, 5000, 30_000))
    name = Node(BINARY, b"g")
    group = Node(STRUCT, {3: Node(I32, 0), 4: name, 5: Node(I32, 1)})
    file.footer[2].value[1:1] = [group] * depth
    top = file.footer[2][depth + 1].get(4)
    paths = [chunk[3][3] for each in file.footer.get(4) for chunk in each.get(1)]
    if len(paths) * depth < 200_000:
        for path in (each for each in paths if each[0].value == top):
            path.value[:0] = [Node(thrift.BYTE, thrift.write(name))] * depth
    return f"{depth} groups deep"


KINDS = (footer_number, footer_number, footer_shape, chunk_extent, schema_element)
