"""After an upgrade, Iceberg's readers get the rows that Delta's do."""

import subprocess
import time

from delta.engines import IT, SINTER, WORK, SparkError, output, require, require_same, retry, sinter
from delta.tables import FLAT, NESTED, Table


def tables():
    features = {
        "delta.enableDeletionVectors": "true",
        "delta.enableRowTracking": "true",
        "delta.enableChangeDataFeed": "true",
    }
    return [
        (
            2,
            Table(
                "uniform-2",
                [*NESTED, "local"],
                features,
                "({}) USING delta PARTITIONED BY (region, day)",
            ),
        ),
        (
            1,
            Table(
                "uniform-1",
                [*FLAT, "nested"],
                {"delta.appendOnly": "false"},
                "({}) USING delta PARTITIONED BY (hour)",
            ),
        ),
    ]


def compare(table, spark, what):
    def by_id(rows):
        return sorted(rows, key=lambda row: row["id"])

    expected = by_id(spark.sql(f"SELECT * FROM {table.sql_name}"))
    require_same(by_id(spark.rows(iceberg=str(table.path))), expected, f"Iceberg for Java {what}")
    copy = WORK / f"{table.name}-{table.version()}.parquet"
    output(
        output(IT / "differential/python").strip(),
        "-B",
        "-P",
        IT / "delta/pyiceberg_rows.py",
        table.path,
        copy,
    )
    require_same(by_id(spark.sql(f"SELECT * FROM parquet.`{copy}`")), expected, f"PyIceberg {what}")
    print(f"  {len(expected)} rows {what}", flush=True)


def run(version, table, spark):
    table.create(spark)
    for _ in range(2):
        table.append_by_spark(spark)
    spark.sql(f"DELETE FROM {table.sql_name} WHERE id % 7 = 0")
    before = table.spark_rows(spark)
    statement = (
        f"REORG TABLE {table.sql_name} APPLY (UPGRADE UNIFORM (ICEBERG_COMPAT_VERSION = {version}))"
    )
    sinter("sql", "-e", statement)
    require_same(table.spark_rows(spark), before, "Spark after the upgrade")
    compare(table, spark, "after the upgrade")
    upgraded = table.version()
    sinter("sql", "-e", statement)
    require(table.version() == upgraded, "a second upgrade commits")

    command = [
        SINTER,
        "run",
        table.path,
        "--set",
        "poll-interval=1s",
        "--set",
        "min-input-files=2",
        "--set",
        "min-commit-interval=1s",
    ]
    with (
        (WORK / "run.log").open("a") as log,
        subprocess.Popen(command, stdout=log, stderr=log, cwd=WORK) as job,
    ):
        try:
            table.append_by_spark(spark)
            spark.sql(f"ALTER TABLE {table.sql_name} RENAME COLUMN bytes TO renamed")
            update = f"UPDATE {table.sql_name} SET note = 'new' WHERE id % 3 = 0"
            retry(SparkError, spark.sql, update)
            await_rest(table)
        finally:
            job.terminate()
    compare(table, spark, "after later commits, beside the job")
    sinter("delete", table.path, "--where", "id < 5")
    sinter("vacuum", table.path, "--retain-hours", 0, "--force")
    compare(table, spark, "after a delete and a vacuum")


def await_rest(table):
    hint = table.path / "metadata/version-hint.text"
    for _ in range(20):
        version = table.version()
        time.sleep(4)
        if int(hint.read_text()) == version == table.version():
            return
    require(False, "the job does not keep the Iceberg metadata current")
