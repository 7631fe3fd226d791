"""Tables of one data file. In each, one file is to be corrupted: the victim."""

import contextlib
from collections import Counter
from pathlib import Path
from random import Random

from corruption import damage
from corruption.witness import Witnesses
from differential import puffin, reader, writers
from differential.driver import Driver
from differential.evolution import Evolution
from differential.history import write_keys
from differential.layout import Layout
from differential.schema import FLOATS, Field, lookup, project
from differential.table import Table


class Fixture:
    """The victim is not yet committed. Its content is what a reader makes of it."""

    name: str
    entry: dict
    content: object
    version = 2
    width = 6
    sizes = (10, 60, 60, 300)

    def __init__(self, random: Random, driver: Driver, location: Path):
        self._random = random
        self._driver = driver
        writer = random.choice(("pyarrow", "pyarrow", "duckdb", "parquet-avro"))
        evolution = Evolution(random, [writer], 2, self.width)
        evolution.schema.children.append(Field(evolution.last_id + 1, "id", "long", True))
        evolution.last_id += 1
        evolution.version = self.version
        self.schema = self.victim_schema = evolution.schema
        self.table = Table(driver, location, evolution, [], mapped=False)
        self.data_path = self.table.new_path(writer)
        self.notes = []
        while not self._write(writer):
            Path(self.data_path).unlink()
        self._projected = [project(self.schema, row, {}) for row in self.rows]
        self._prepare(self.table.entry("data", self.data_path, len(self.rows), {}))
        self.sound = Path(self.entry["path"]).read_bytes()

    def _write(self, writer: str) -> bool:
        """False for one of the few sound files that PyArrow cannot read."""
        layout = Layout(self._random, writer)
        root = layout.column(self.schema)
        self.rows = [root.draw() for _ in range(self._random.choice(self.sizes))]
        self.notes = [root, writers.write(self._driver, layout, root, self.rows, self.data_path)]
        with contextlib.suppress(OSError, ValueError):
            return bool(reader.read(self.data_path, self.schema, exact=False))
        return False

    def _prepare(self, data: dict):
        raise NotImplementedError

    def expected(self, content) -> Counter:
        """The table's rows, if the victim has that content."""
        raise NotImplementedError

    def damage(self, random: Random) -> damage.Damage:
        return damage.parquet(random, self.sound, self.entry)

    def readings(self, witnesses: Witnesses, entry: dict):
        """What may be made of the corrupt victim, and by whom."""
        seen = witnesses.pyarrow(entry["path"], self.victim_schema)
        yield ("uncorrupted", self.content) if seen is None else ("PyArrow", seen)
        if (seen := witnesses.parquet_java(entry["path"], self.victim_schema)) is not None:
            yield "parquet-java", seen

    def _without(self, dead: set) -> Counter:
        return Counter(row for pos, row in enumerate(self._projected) if pos not in dead)

    def _some_positions(self) -> list[int]:
        count = len(self.rows)
        if self._random.random() < 0.4:
            return [*range(1, count // 4), *range(count // 2, count - 2)]
        return sorted(self._random.sample(range(count), count // self._random.choice((2, 2, 8))))


class Data(Fixture):
    name = "data"

    def _prepare(self, data: dict):
        self.entry, self.content = data, self.rows

    def expected(self, content: list[dict]) -> Counter:
        return Counter(project(self.schema, row, {}) for row in content)


class Positions(Fixture):
    name = "positions"
    width = 1

    def _prepare(self, data: dict):
        self.table.call("add", files=[data])
        path, self.victim_schema = self.table.new_path("positions"), reader.POSITION_DELETES
        pairs = [(self.data_path.encode(), pos) for pos in self._some_positions()]
        columns = list(self.victim_schema.paths())
        self.notes = [
            write_keys(self._driver, self._random, self.victim_schema, columns, pairs, path)
        ]
        target = self._random.choice((None, self.data_path))
        self.entry = self.table.entry("deletes", path, len(pairs), {}, target=target)
        self.content = reader.read(path, self.victim_schema)

    def expected(self, content: list[dict]) -> Counter:
        file, pos = (field.id for field in self.victim_schema.children)
        return self._without(
            {r.get(pos) for r in content if r.get(file) == self.data_path.encode()}
        )


class Equalities(Fixture):
    name = "equalities"
    width = 3

    def _prepare(self, data: dict):
        self.table.call("add", files=[data])
        path = self.table.new_path("equality")
        paths = [p for p in self.schema.paths() if len(p) == 1 and p[0].kind not in FLOATS]
        self._paths = self._random.sample(paths, min(2, len(paths)))
        self.content = [self.rows[pos] for pos in self._some_positions()]
        keys = list(map(self._key, self.content))
        self.notes = [write_keys(self._driver, self._random, self.schema, self._paths, keys, path)]
        ids = [each[0].id for each in self._paths]
        self.entry = self.table.entry("deletes", path, len(keys), {}, keys=ids)

    def _key(self, row: dict) -> tuple:
        return tuple(lookup(path, row, {}) for path in self._paths)

    def expected(self, content: list[dict]) -> Counter:
        keys = set(map(self._key, content))
        return self._without({pos for pos, row in enumerate(self.rows) if self._key(row) in keys})


class Vector(Fixture):
    name = "vector"
    version = 3
    width = 1
    # Only more than 4,096 scattered positions are stored as words of bits.
    sizes = (*[10, 60, 300] * 3, 9000)

    def _prepare(self, data: dict):
        self.table.call("add", files=[data])
        path = self.table.new_path("vector", "puffin")
        self.content = set(self._some_positions())
        blob = puffin.encode(self.content)
        Path(path).write_bytes(puffin.file(blob, self.data_path, len(self.content)))
        place = {"target": self.data_path, "offset": puffin.OFFSET, "length": len(blob)}
        self.entry = self.table.entry("deletes", path, len(self.content), {}, **place)
        self.notes = [place]

    def expected(self, content: set[int]) -> Counter:
        return self._without(content)

    def damage(self, random: Random) -> damage.Damage:
        return damage.vector(random, self.sound, self.entry)

    def readings(self, witnesses: Witnesses, entry: dict):
        blob = Path(entry["path"]).read_bytes()[entry["offset"] :][: entry["length"]]
        try:
            yield "the vector decoder", puffin.decode(blob)
        except ValueError:
            yield "uncorrupted", self.content


KINDS = (Data, Data, Positions, Data, Equalities, Data, Vector)
