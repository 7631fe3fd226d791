"""What happens to a table before Sinter comes: writes, deletes and changes of schema."""

import dataclasses
from collections.abc import Callable
from pathlib import Path
from random import Random

from differential import arrow, puffin, pyiceberg_table, writers
from differential.driver import Driver
from differential.evolution import Evolution
from differential.forms import WRITERS
from differential.layout import Layout
from differential.model import DataFile
from differential.reader import POSITION_DELETES
from differential.schema import FLOATS, NANOS, Field, fits, lookup, type_json
from differential.table import Table
from differential.values import plain_value


class History:
    def __init__(self, random: Random, driver: Driver, location: Path, say: Callable[[str], None]):
        self._random = random
        self._driver = driver
        self._say = say
        self.writers = random.sample(WRITERS, random.choice((1, 1, 2)))
        self._with_pyiceberg = any("pyiceberg" in writer for writer in self.writers)
        version = 2 if self._with_pyiceberg else random.choice((2, 3))
        self._evolution = Evolution(random, self.writers, version)
        self.schema = self._evolution.schema
        needs_names = "pyiceberg-add-files" in self.writers or random.random() < 0.6
        self._id_shares = (0, 0, 0.6, 1) if needs_names else (1,)
        self._mapped = needs_names or random.random() < 0.3
        self._evolution.reuses_names = not needs_names
        self._sources = self._choose_sources()
        self.sources = [path[-1] for path in self._sources]
        self._evolution.pinned = {source.id for source in self.sources}
        self._partitions = [self._new_partition() for _ in range(random.choice((1, 2)))]
        self.table = Table(driver, location, self._evolution, self.sources, self._mapped)
        self.files: list[DataFile] = []
        self.options = {"drop-unmapped-columns": "true"} if random.random() < 0.2 else {}
        self._pending: list[dict] = []
        say(f"format version {version}, name mapping {self._mapped}: {type_json(self.schema)}")

    def _choose_sources(self) -> list[tuple[Field, ...]]:
        paths = [path for path in self.schema.paths() if path[-1].kind not in (*FLOATS, *NANOS)]
        if self._with_pyiceberg:
            easy = ("boolean", "int", "long", "date", "string")
            paths = [path for path in paths if len(path) == 1 and path[0].kind in easy]
        chosen = self._random.sample(
            paths, min(len(paths), self._random.choice((0, 0, 0, 1, 1, 2)))
        )
        # Two sources in one struct could ask for it to be both null and not.
        return list({path[0].id: path for path in chosen}.values())

    def _new_partition(self) -> dict:
        return {
            path[-1].id: None
            if not all(step.required for step in path) and self._random.random() < 0.35
            else plain_value(self._random, path[-1])
            for path in self._sources
        }

    def play(self):
        random = self._random
        for era in range(random.choice((1, 1, 2, 2, 3))):
            for _ in range(random.choice((1, 2, 2, 3) if era == 0 else (0, 1, 1))):
                self._write()
            self._commit()
            if random.random() < 0.3:
                self._delete_by_equality()
            if random.random() < 0.3:
                self._delete_by_position()
            self._commit()
            self._evolve()

    def _commit(self):
        if self._pending:
            self.table.call("add", files=self._pending)
            self._pending = []

    def _evolve(self):
        changes = []
        if self._evolution.version == 2 and self._random.random() < 0.2:
            self._evolution.version = 3
            changes.append("upgrade to format version 3")
        changes += [self._evolution.evolve() for _ in range(self._random.choice((0, 1, 2, 4)))]
        if any(changes):
            self._say("; ".join(filter(None, changes)))
            self.table.alter()

    def _write(self):
        random = self._random
        writer = random.choice(self.writers)
        if "pyiceberg" in writer and self._evolution.version == 3:
            writer = "pyarrow"  # PyIceberg cannot write that version.
        foreign = "pyiceberg" not in writer
        partition = random.choice(self._partitions)
        id_share = random.choice(self._id_shares) if foreign else 0
        schema, unbound = self.schema, None
        if foreign and not self._mapped and random.random() < 0.02:
            id_share, unbound = 0, "the file has no ids, and the table no name mapping"
        elif foreign and random.random() < 0.02:
            stranger = Field(9999, "stranger", "long", True)
            schema = dataclasses.replace(schema, children=[*schema.children, stranger])
            unbound = None if self.options else "the file has a column that the table never had"
        lossy = foreign and random.random() < 0.04
        layout = Layout(random, writer, id_share, lossy, **self._confine(partition, foreign))
        root = layout.column(schema)
        sizes = random.choices(((1, 3), (4, 40), (100, 300), (2100, 4500)), (20, 70, 10, 0.4))[0]
        rows = [root.draw() for _ in range(random.randint(*sizes))]
        if writer == "pyiceberg-append":
            path, settings = self._append(arrow.table(root, rows))
        else:
            path = self.table.new_path(writer)
            settings = writers.write(self._driver, layout, root, rows, path)
        if writer == "pyiceberg-add-files":
            pyiceberg_table.load(self.table.location).add_files([path], check_duplicate_files=False)
        elif foreign:
            self._pending.append(self.table.entry("data", path, len(rows), partition))
        self.files.append(DataFile(path, partition, rows, unbound))
        self._say(f"{path}: {len(rows)} rows in partition {partition}\n  {root}\n  {settings}")

    def _confine(self, partition: dict, may_lack: bool) -> dict:
        """What keeps a file's rows inside their partition."""
        fixed, present, absent = {}, set(), set()
        for path in self._sources:
            source, value = path[-1], partition[path[-1].id]
            parent = path[-2] if len(path) > 1 else self.schema
            if value is None:
                fixed[[step for step in path if not step.required][-1].id] = [None]
            else:
                fixed[source.id] = [value]
                present |= {step.id for step in path}
            has_others = len(parent.children) > len(absent) + 1
            if may_lack and has_others and source.id in fixed and self._random.random() < 0.4:
                absent.add(source.id)
        return {"fixed": fixed, "present": present, "absent": absent}

    def _append(self, rows) -> tuple[str, dict]:
        random = self._random
        codecs = ("uncompressed", "snappy", "gzip", "zstd", "brotli", "lz4")
        settings = {
            "write.parquet.compression-codec": random.choice(codecs),
            "write.parquet.row-group-limit": str(max(1, len(rows) // random.choice((1, 1, 4)))),
        }
        before = set(self.table.location.glob("data/**/*.parquet"))
        with pyiceberg_table.load(self.table.location).transaction() as transaction:
            transaction.set_properties(settings).append(rows)
        (path,) = set(self.table.location.glob("data/**/*.parquet")) - before
        return str(path), settings

    def _beside(self, one: DataFile) -> list[DataFile]:
        return [file for file in self.files if file.partition == one.partition]

    def _delete_by_equality(self):
        random = self._random
        paths = [path for path in self.schema.paths() if path[-1].kind not in FLOATS]
        paths = random.sample(paths, min(len(paths), random.choice((1, 1, 2))))
        one = random.choice(self.files)

        def key(file: DataFile, row: dict) -> tuple:
            return tuple(lookup(path, row, file.partition) for path in paths)

        # Engines disagree on whether a null struct equals a struct with a null in it.
        keys = [
            each
            for each in (key(one, random.choice(one.rows)) for _ in range(1 + len(one.rows) // 8))
            if all(
                fits(path[-1], value) and (value is not None or len(path) == 1)
                for path, value in zip(paths, each, strict=True)
            )
        ]
        if not paths or not keys:
            return
        path = self.table.new_path("equality")
        settings = write_keys(self._driver, random, self.schema, paths, keys, path)
        ids = [each[-1].id for each in paths]
        self._pending.append(self.table.entry("deletes", path, len(keys), one.partition, keys=ids))
        doomed = set(keys)
        for file in self._beside(one):
            hits = {pos for pos, row in enumerate(file.rows) if key(file, row) in doomed}
            file.dead_by_equality_file[path] = hits
            file.dead |= hits
            fields = [each[-1] for each in paths]
            file.has_unfit_key |= not all(all(map(fits, fields, key(file, r))) for r in file.rows)
        self._say(f"{path}: fields {ids} in {keys[:10]}\n  {settings}")

    def _delete_by_position(self):
        random = self._random
        one = random.choice(self.files)
        as_vector = self._evolution.version == 3
        if one.has_vector:
            return
        targets = [one] if as_vector or random.random() < 0.5 else self._beside(one)
        pairs = []
        for file in targets:
            count = len(file.rows)
            chosen = random.sample(range(count), 1 + count // random.choice((2, 5, 30)))
            file.dead.update(chosen)
            file.dead_by_position.update(chosen)
            pairs += [(file.path.encode(), pos) for pos in chosen]
        if as_vector:
            one.has_vector = True
            path, count = self.table.new_path("vector", "puffin"), len(one.dead_by_position)
            blob = puffin.encode(one.dead_by_position)
            Path(path).write_bytes(puffin.file(blob, one.path, count))
            more = {"target": one.path, "offset": puffin.OFFSET, "length": len(blob)}
        else:
            path, count = self.table.new_path("positions"), len(pairs)
            columns = list(POSITION_DELETES.paths())
            write_keys(self._driver, random, POSITION_DELETES, columns, sorted(pairs), path)
            more = {"target": one.path if targets == [one] and random.random() < 0.7 else None}
        self._pending.append(self.table.entry("deletes", path, count, one.partition, **more))
        self._say(f"{path}: {[(Path(name.decode()).name, pos) for name, pos in pairs[:10]]}")


def write_keys(
    driver: Driver, random: Random, schema: Field, paths: list[tuple], keys: list[tuple], path: str
) -> str:
    """Has PyArrow write a delete file of those columns alone. Returns what it is like."""
    steps = {step.id for each in paths for step in each}
    layout = Layout(
        random,
        "pyarrow",
        fixed={each[-1].id: [key[i] for key in keys] for i, each in enumerate(paths)},
        absent={field.id for field in schema.walk()} - steps,
        standard=schema is POSITION_DELETES,
    )
    rows = [{} for _ in keys]
    for row, key in zip(rows, keys, strict=True):
        for each, value in zip(paths, key, strict=True):
            parent = row
            for step in each[:-1]:
                parent = parent.setdefault(step.id, {})
            parent[each[-1].id] = value
    root = layout.column(schema)
    return f"{root}\n  {writers.write(driver, layout, root, rows, path)}"
