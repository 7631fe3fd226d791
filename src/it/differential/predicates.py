"""A seeded predicate for Sinter's delete: as SQL, and as a function with SQL's meaning."""

import math
import operator
from collections.abc import Callable
from random import Random

from differential.model import DataFile
from differential.schema import FLOATS, Field, fits, lookup, value_json

_EQUALITIES = {"=": operator.eq, "<>": operator.ne}
_ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}

type Test = Callable[[DataFile, dict], bool]


def draw(random: Random, schema: Field, files: list[DataFile]) -> tuple[str, Test] | None:
    if not any(schema.paths()):
        return None
    sql, test = _condition(random, schema, files)
    if random.random() < 0.7:
        return sql, test
    more, other = _condition(random, schema, files)
    word, join = random.choice(
        (("AND", operator.and_), ("AND", operator.and_), ("OR", operator.or_))
    )
    return f"{sql} {word} {more}", lambda file, row: join(test(file, row), other(file, row))


def column_name(path: tuple[Field, ...]) -> str:
    return ".".join(f"`{step.name}`" for step in path)


def _condition(random: Random, schema: Field, files: list[DataFile]) -> tuple[str, Test]:
    path = random.choice(list(schema.paths()))
    sample = random.choice(files)
    constant = lookup(path, random.choice(sample.rows), sample.partition)
    literal = _literal(path[-1], constant)
    if literal is None:
        return f"{column_name(path)} IS NULL", lambda f, row: lookup(path, row, f.partition) is None
    ordered = path[-1].kind not in ("uuid", "boolean") and random.random() < 0.4
    sign = random.choice(list(_ORDERINGS) if ordered else ("=", "=", "=", "<>"))
    compare = (_EQUALITIES | _ORDERINGS)[sign]

    def test(file: DataFile, row: dict) -> bool:
        value = lookup(path, row, file.partition)
        return value is not None and compare(value, constant)

    return f"{column_name(path)} {sign} {literal}", test


def _literal(field: Field, value) -> str | None:
    """None for what SQL cannot spell."""
    if (
        value is None
        or not fits(field, value)
        or (field.kind in FLOATS and not math.isfinite(value))
    ):
        return None
    try:
        text = value_json(field, value)
    except (ValueError, OverflowError):
        return None
    if field.kind in ("binary", "fixed"):
        return f"X'{text}'"
    if field.kind in ("boolean", "int", "long", "decimal", *FLOATS):
        return str(text)
    return "'" + text.replace("'", "''") + "'"
