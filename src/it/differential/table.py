"""A path-based table, as its other writers see it."""

import json
import os
import uuid
from pathlib import Path

from differential import puffin, reader
from differential.driver import Driver
from differential.evolution import Evolution
from differential.schema import Field, mapping_json, type_json, value_json


class Table:
    """It is partitioned by the identity of each source. A partition is a dict by source id."""

    def __init__(
        self,
        driver: Driver,
        location: Path,
        evolution: Evolution,
        sources: list[Field],
        mapped: bool,
    ):
        self.location = location
        self._driver = driver
        self._evolution = evolution
        self._sources = sources
        self._mapped = mapped
        self._count = 0
        spec = [
            {"source-id": of.id, "field-id": 1000 + i, "name": f"p{i}", "transform": "identity"}
            for i, of in enumerate(sources)
        ]
        metadata = {
            "format-version": evolution.version,
            "table-uuid": str(uuid.uuid4()),
            "location": str(location),
            "last-sequence-number": 0,
            "last-updated-ms": 0,
            "last-column-id": evolution.last_id,
            "current-schema-id": 0,
            "schemas": [{**type_json(evolution.schema), "schema-id": 0}],
            "default-spec-id": 0,
            "partition-specs": [{"spec-id": 0, "fields": spec}],
            "last-partition-id": 999 + len(spec),
            "default-sort-order-id": 0,
            "sort-orders": [{"order-id": 0, "fields": []}],
            "properties": {"write.parquet.compression-codec": "zstd", **self._mapping()},
            **({"next-row-id": 0} if evolution.version == 3 else {}),
        }
        (location / "data").mkdir(parents=True)
        (location / "metadata").mkdir()
        (location / "metadata/v1.metadata.json").write_text(json.dumps(metadata))
        (location / "metadata/version-hint.text").write_text("1")

    def _mapping(self) -> dict:
        mapping = json.dumps(mapping_json(self._evolution.schema))
        return {"schema.name-mapping.default": mapping} if self._mapped else {}

    def call(self, verb: str, **arguments):
        return self._driver.call(verb, table=str(self.location), **arguments)

    def alter(self, properties: dict | None = None, order: list | None = None):
        """Commits the schema and the format version as they are now."""
        self.call(
            "alter",
            version=self._evolution.version,
            schema=type_json(self._evolution.schema),
            last_id=self._evolution.last_id,
            properties={**(properties or {}), **self._mapping()},
            order=order and {"order-id": 1, "fields": order},
        )

    def new_path(self, name: str, extension: str = "parquet") -> str:
        self._count += 1
        return str(self.location / f"data/{self._count}-{name}.{extension}")

    def entry(self, content: str, path: str, rows: int, partition: dict, **more) -> dict:
        """A file, for the verb add."""
        return {
            "content": content,
            "path": path,
            "size": os.path.getsize(path),
            "rows": rows,
            "partition": [value_json(of, partition[of.id]) for of in self._sources],
            **more,
        }


def deleted_positions(entries: list[dict]) -> dict[str, set[int]]:
    """By data file: what the listed position deletes and vectors remove, by the specification."""
    data = {entry["path"]: entry for entry in entries if entry["content"] == "DATA"}
    listed = {path: set() for path in data}
    vectors = {}
    for entry in (each for each in entries if each["content"] == "POSITION_DELETES"):
        if entry["offset"] is None:
            pairs = [(path.decode(), pos) for path, pos in reader.positions(entry["path"], False)]
        else:
            blob = Path(entry["path"]).read_bytes()[entry["offset"] :][: entry["length"]]
            pairs = [(entry["target"], pos) for pos in puffin.decode(blob)]
            if entry["target"] in vectors:
                raise reader.WrongError("a file has two vectors")
            vectors[entry["target"]] = set()
        for path, pos in pairs:
            file = data.get(path)
            if (
                file
                and file["sequence"] <= entry["sequence"]
                and file["partition"] == entry["partition"]
            ):
                (listed if entry["offset"] is None else vectors)[path].add(pos)
    return listed | vectors
