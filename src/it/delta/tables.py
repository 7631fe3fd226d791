"""The tables that each engine writes, and how each reads them."""

import datetime
import decimal
import json
from dataclasses import dataclass, field

import pyarrow as pa
from deltalake import (
    CommitProperties,
    DeltaTable,
    PostCommitHookProperties,
    QueryBuilder,
    Transaction,
    write_deltalake,
)

from delta.engines import WORK

REGIONS = ["eu", None, "a/b=c %2F+?#*:", "é x"]

# Each column's type, and its value for the row with an id.
SPARK_COLUMNS = {
    "id": ("BIGINT", "id"),
    "region": ("STRING", "element_at(array('eu', NULL, 'a/b=c %2F+?#*:', 'é x'), int(id % 4) + 1)"),
    "day": ("DATE", "date_add(DATE '2030-01-30', int(id % 2))"),
    "hour": ("TIMESTAMP", "TIMESTAMP '2030-01-31 06:00:00.000123'"),
    "at": ("TIMESTAMP", "timestamp_micros(1900000000123456 + id * 1000003)"),
    "tiny": ("TINYINT", "tinyint(id % 200 - 100)"),
    "price": ("DECIMAL(24, 3)", "CAST(id * 1.001 AS DECIMAL(24, 3))"),
    "ratio": ("DOUBLE", "if(id % 17 = 0, double('NaN'), id / 7)"),
    "note": ("STRING", "if(id % 5 = 0, NULL, repeat('ü', 40) || id)"),
    "bytes": ("BINARY", "unhex(hex(id))"),
    "local": ("TIMESTAMP_NTZ", "CAST(timestamp_micros(id * 1000003) AS TIMESTAMP_NTZ)"),
    "nested": (
        "STRUCT<a: INT, b: STRING>",
        "if(id % 3 = 0, NULL, named_struct('a', int(id), 'b', 'b'))",
    ),
    "list": ("ARRAY<STRUCT<x: INT>>", "array_repeat(named_struct('x', int(id)), int(id % 3))"),
    "map": ("MAP<STRING, ARRAY<INT>>", "map('k', array(int(id), NULL))"),
}
FLAT = ["id", "region", "day", "hour", "at", "tiny", "price", "ratio", "note", "bytes"]
NESTED = [*FLAT, "nested", "list", "map"]


def arrow_rows(ids):
    start = datetime.datetime(2030, 1, 31, 6)
    return pa.table(
        {
            "id": pa.array(ids, pa.int64()),
            "region": pa.array([REGIONS[i % 4] for i in ids], pa.string()),
            "hour": pa.array([start.replace(tzinfo=datetime.UTC) for _ in ids]),
            "local": pa.array([start + datetime.timedelta(microseconds=i * 1000003) for i in ids]),
            "price": pa.array([decimal.Decimal(i) / 8 for i in ids], pa.decimal128(12, 3)),
            "note": pa.array([None if i % 5 == 0 else "ü" * 40 + str(i) for i in ids], pa.string()),
            "list": pa.array(
                [[{"x": i}] * (i % 3) for i in ids], pa.list_(pa.struct({"x": pa.int32()}))
            ),
        }
    )


@dataclass
class Table:
    """Spark makes it from `definition`, or else delta-rs does."""

    name: str
    columns: list
    properties: dict
    definition: str | None = None
    partition: list = field(default_factory=list)
    then: list = field(default_factory=list)
    rust_reads: bool = True
    rust_writes: bool = False
    next_id: int = 0
    path = property(lambda self: WORK / f"{self.name} table")
    sql_name = property(lambda self: f"delta.`{self.path}`")

    def has(self, key):
        return self.properties.get("delta." + key) == "true"

    def create(self, spark):
        if self.definition is None:
            write_deltalake(
                self.path,
                arrow_rows(self.take(12)),
                partition_by=self.partition or None,
                configuration=self.properties,
            )
            DeltaTable(self.path).alter.add_constraint({"positive": "id >= 0"})
            return
        if self.definition == "generated":
            self.create_with_generated_columns(spark)
            return
        columns = ", ".join(f"`{name}` {SPARK_COLUMNS[name][0]}" for name in self.columns)
        settings = ", ".join(f"'{key}' = '{value}'" for key, value in self.properties.items())
        spark.sql(
            f"CREATE TABLE {self.sql_name} "
            + self.definition.format(columns)
            + f" TBLPROPERTIES ({settings})"
        )

    def create_with_generated_columns(self, spark):
        """Spark's SQL cannot declare them, so they are added to an empty table's log."""
        made = Table(
            self.name + "-plain",
            self.columns,
            self.properties,
            "({}, twice BIGINT, serial BIGINT, fixed INT) USING delta",
        )
        made.create(spark)
        first = f"_delta_log/{0:020}.json"
        actions = {
            kind: fields
            for line in (made.path / first).read_text().splitlines()
            for kind, fields in json.loads(line).items()
        }
        schema = json.loads(actions["metaData"]["schemaString"])
        twice, serial, fixed = (each["metadata"] for each in schema["fields"][-3:])
        twice["delta.generationExpression"] = "id * 2"
        serial |= {
            "delta.identity.start": 1,
            "delta.identity.step": 1,
            "delta.identity.allowExplicitInsert": False,
        }
        fixed["CURRENT_DEFAULT"] = "7"
        actions["metaData"]["schemaString"] = json.dumps(schema)
        features = [
            "generatedColumns",
            "identityColumns",
            "allowColumnDefaults",
            "invariants",
            "appendOnly",
        ]
        actions["protocol"] = {
            "minReaderVersion": 1,
            "minWriterVersion": 7,
            "writerFeatures": features,
        }
        (self.path / first).parent.mkdir(parents=True)
        (self.path / first).write_text(
            "".join(json.dumps({kind: fields}) + "\n" for kind, fields in actions.items())
        )

    def take(self, count):
        self.next_id += count
        return range(self.next_id - count, self.next_id)

    def append_by_spark(self, spark, count=12):
        ids = self.take(count)
        values = ", ".join(f"{SPARK_COLUMNS[name][1]} AS `{name}`" for name in self.columns)
        names = ", ".join(f"`{name}`" for name in self.columns)
        spark.sql(
            f"INSERT INTO {self.sql_name} ({names}) "
            f"SELECT {values} FROM range({ids.start}, {ids.stop}, 1, 1)"
        )

    def append_by_rust(self, count=12):
        """As a streaming writer would, with a transaction id."""
        ids = self.take(count)
        rows = arrow_rows(ids).select(
            [name for name in self.columns if name in arrow_rows([0]).column_names]
        )
        marks = CommitProperties(app_transactions=[Transaction("stream", ids.stop)])
        # Its checkpoints garble the tombstone of a null partition, whoever removed the file.
        hooks = PostCommitHookProperties(create_checkpoint=not self.has("enableChangeDataFeed"))
        write_deltalake(
            self.path,
            rows,
            mode="append",
            schema_mode="merge",
            commit_properties=marks,
            post_commithook_properties=hooks,
        )

    def rust_rows(self, version=None):
        table = DeltaTable(self.path, version=version)
        rows = pa.table(QueryBuilder().register("t", table).execute("SELECT * FROM t").read_all())
        return {row["id"]: repr(row) for row in rows.to_pylist()}

    def spark_rows(self, spark, version=None, where="true"):
        past = "" if version is None else f" VERSION AS OF {version}"
        lineage = (
            ", _metadata.row_id, _metadata.row_commit_version"
            if self.has("enableRowTracking")
            else ""
        )
        rows = spark.sql(f"SELECT *{lineage} FROM {self.sql_name}{past} WHERE {where}")
        return sorted(rows, key=lambda row: row["id"])

    def version(self):
        return max(int(file.stem) for file in (self.path / "_delta_log").glob("?" * 20 + ".json"))


def all_tables():
    rust = ["id", "region", "hour", "local", "price", "note", "list"]
    return [
        Table(
            "partitioned",
            NESTED,
            {"delta.enableChangeDataFeed": "true", "delta.checkpointInterval": "4"},
            "({}) USING delta PARTITIONED BY (region, day, hour)",
            then=["ADD CONSTRAINT positive CHECK (id >= 0)"],
            rust_writes=True,
        ),
        Table(
            "by-name",
            [*NESTED, "local"],
            {
                "delta.columnMapping.mode": "name",
                "delta.enableDeletionVectors": "true",
                "delta.enableRowTracking": "true",
                "delta.enableInCommitTimestamps": "true",
                "delta.enableChangeDataFeed": "true",
                "delta.checkpointPolicy": "v2",
                "delta.checkpointInterval": "4",
            },
            "({}, gone INT) USING delta PARTITIONED BY (day)",
            then=["DROP COLUMN gone", "RENAME COLUMN nested.b TO `b b`"],
        ),
        Table(
            "by-id",
            FLAT,
            {
                "delta.columnMapping.mode": "id",
                "delta.enableDeletionVectors": "true",
                "delta.enableTypeWidening": "true",
            },
            "({}) USING delta",
            then=["ALTER COLUMN tiny TYPE INT"],
            rust_reads=False,
        ),
        Table(
            "clustered",
            FLAT,
            {"delta.enableDeletionVectors": "true"},
            "({}) USING delta CLUSTER BY (id)",
        ),
        Table("generated", FLAT, {"delta.appendOnly": "false"}, "generated"),
        Table(
            "rust-partitioned",
            rust,
            {"delta.enableChangeDataFeed": "true"},
            partition=["region", "hour"],
            rust_writes=True,
        ),
        Table(
            "rust-append-only",
            rust,
            {"delta.appendOnly": "true", "delta.checkpointInterval": "2"},
            partition=["region"],
            rust_writes=True,
        ),
    ]
