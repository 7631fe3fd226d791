"""Compares a table's live files with the model."""

import dataclasses
import os
from collections import Counter

from differential import reader
from differential.history import History
from differential.reader import WrongError
from differential.schema import FLOATS, Field, from_binary, lookup, project
from differential.table import deleted_positions

_ROW_ID = Field(2147483540, "_row_id", "long")


class Check:
    """A row is compared with its partition and, once all rows have one, its id."""

    def __init__(self, history: History):
        self._history = history
        self._schema = history.schema
        self._originals = {file.path: file for file in history.files}
        self._rewritten: dict[str, list] = {}
        self._projected = {
            file.path: [project(self._schema, row, file.partition) for row in file.rows]
            for file in history.files
        }
        for entry in history.table.call("list"):
            if entry["content"] == "DATA":
                self._originals[entry["path"]].first_row_id = entry["first_row_id"]
        self._has_ids = all(file.first_row_id is not None for file in history.files)

    def rows(self) -> set[str]:
        """Raises a WrongError, or returns the paths of the writers' files that are still live."""
        entries = self._history.table.call("list")
        deleted = deleted_positions(entries)
        equalities = [entry for entry in entries if entry["content"] == "EQUALITY_DELETES"]
        found = Counter()
        for entry in (each for each in entries if each["content"] == "DATA"):
            dead = deleted[entry["path"]]
            if file := self._originals.get(entry["path"]):
                for equality in equalities:
                    dead |= file.dead_by_equality_file.get(equality["path"], set())
                rows = self._modelled(file)
            elif any(equality["sequence"] > entry["sequence"] for equality in equalities):
                raise WrongError("an equality delete applies again, to a new file")
            else:
                rows = self._read(entry)
            found.update(row for pos, row in enumerate(rows) if pos not in dead)
        expected = Counter()
        for file in self._history.files:
            expected.update(r for pos, r in enumerate(self._modelled(file)) if pos not in file.dead)
            if file.unbound and file.path not in deleted and len(file.dead) < len(file.rows):
                raise WrongError(f"it rewrote a file although {file.unbound}")
        if found != expected:
            raise WrongError(self._difference(expected - found, found - expected))
        return deleted.keys() & self._originals.keys()

    def _modelled(self, file) -> list[tuple]:
        partition = tuple(file.partition.values())
        return [
            (partition, file.first_row_id + pos if self._has_ids else None, row)
            for pos, row in enumerate(self._projected[file.path])
        ]

    def _read(self, entry: dict) -> list[tuple]:
        path = entry["path"]
        if path not in self._rewritten:
            fields = self._schema.children + [_ROW_ID] * self._has_ids
            try:
                rows = reader.read(path, dataclasses.replace(self._schema, children=fields))
            except (OSError, ValueError) as error:
                raise WrongError(f"PyArrow cannot read a new file: {error}") from error
            self._check_statistics(entry, rows)
            partition = tuple(
                None if value is None else from_binary(source, bytes.fromhex(value))
                for source, value in zip(self._history.sources, entry["partition"], strict=True)
            )
            self._rewritten[path] = [
                (partition, row.get(_ROW_ID.id), project(self._schema, row, {})) for row in rows
            ]
        return self._rewritten[path]

    def _check_statistics(self, entry: dict, rows: list[dict]):
        if len(rows) != entry["rows"]:
            raise WrongError("a new file is listed with the wrong count of rows")
        for path in self._schema.paths():
            field, key = path[-1], str(path[-1].id)
            values = [value for row in rows if (value := lookup(path, row, {})) is not None]
            nulls = len(rows) - len(values)
            if len(path) == 1 and entry["nulls"].get(key, nulls) != nulls:
                raise WrongError(f"a {field.kind} has the wrong count of nulls")
            if field.kind in FLOATS:
                values = [value for value in values if value == value]
            for name, pick in (("lower", min), ("upper", max)):
                if key in entry[name]:
                    bound = from_binary(field, bytes.fromhex(entry[name][key]))
                    if pick([bound, *values]) != bound:
                        raise WrongError(
                            f"a {field.kind} is beyond its {name} bound\n"
                            f"field {key}: {pick(values)!r}, and the bound is {bound!r}"
                        )

    def _difference(self, missing: Counter, extra: Counter) -> str:
        counts = f"{missing.total()} rows are missing, and {extra.total()} are extra"
        if not missing or not extra:
            return f"rows are {'lost' if missing else 'back'}\n{counts}: {[*missing, *extra][0]}"

        def cells(row: tuple) -> tuple:
            return (row[0], row[1], *row[2])

        names = ["partition", "row id", *(field.kind for field in self._schema.children)]
        wanted = cells(next(iter(missing)))
        nearest = max(map(cells, extra), key=lambda row: _likeness(wanted, row))
        name, want, got = next(c for c in zip(names, wanted, nearest, strict=True) if c[1] != c[2])
        return f"a {name} differs\n{counts}: expected {want!r:.300}, found {got!r:.300}"


def _likeness(one: tuple, other: tuple) -> tuple:
    same = sum(a == b for a, b in zip(one, other, strict=True))
    return same, len(os.path.commonprefix([repr(one), repr(other)]))
