"""Makes up a schema, and changes it in the ways that Iceberg allows."""

from random import Random

from differential.schema import FLOATS, MICROS, NANOS, NESTED, Field
from differential.values import plain_value

_KINDS = (
    *("boolean", "int", "int", "long", "long", "decimal", "decimal", "date", "time"),
    *("string", "string", "binary", "fixed", "uuid", *FLOATS, *MICROS, *NANOS),
)
# A reader that tells lists and maps by their names takes these for its own.
_MISLEADING_NAMES = ("element", "list", "array", "item", "bag", "key", "value", "key_value")


class Evolution:
    """Keeps to the types and names that all of the case's writers can write."""

    def __init__(self, random: Random, writers: list[str], version: int, width: int = 6):
        self._random = random
        self._writers = writers
        self.version = version
        self.last_id = 0
        self.pinned: set[int] = set()
        self.reuses_names = False
        self.schema = Field(0, "table", "struct", True)
        for _ in range(random.randint(1, width)):
            self.schema.children.append(self._member(self.schema, 3))

    def _member(self, parent: Field, depth: int) -> Field:
        member = self._field("", depth)
        member.name = self._name(parent, f"c{member.id}")
        return member

    def _name(self, parent: Field, fresh: str) -> str:
        taken = {n for f in parent.children + parent.dropped for n in (f.name, *f.former_names)}
        roll, misleading = self._random.random(), self._random.choice(_MISLEADING_NAMES)
        if roll < 0.08 and misleading not in taken:
            return misleading
        if roll > 0.92 and set(self._writers) <= {"pyarrow", "duckdb"}:
            return self._random.choice(("Two words ", "é-", "9")) + fresh
        return fresh

    def _field(self, name: str, depth: int, kinds=_KINDS) -> Field:
        random = self._random
        self.last_id += 1
        new = Field(self.last_id, name, "", required=random.random() < 0.3)
        if depth > 0 and random.random() < 0.4:
            new.kind = random.choice(("struct", "struct", "list", "list", "map"))
        else:
            new.kind = random.choice([kind for kind in kinds if self._can_write(kind)])
        match new.kind:
            case "struct":
                for _ in range(random.randint(1, 3)):
                    new.children.append(self._member(new, depth - 1))
            case "list":
                new.children = [self._field("element", depth - 1)]
            case "map":
                new.children = [self._key(), self._field("value", depth - 1)]
            case "decimal":
                new.size = random.choice((1, 9, 10, 18, 19, 38, random.randint(1, 38)))
                new.scale = random.randint(0, new.size)
            case "fixed":
                new.size = random.choice((1, 3, 12, 16, 16, 40))
        return new

    def _key(self) -> Field:
        kinds = [kind for kind in _KINDS if kind not in FLOATS]
        key = self._field("key", 0, ["string"] if "parquet-avro" in self._writers else kinds)
        key.required = True
        return key

    def _can_write(self, kind: str) -> bool:
        if kind in NANOS and self.version < 3:
            return False
        return "duckdb" not in self._writers or kind not in ("fixed", "timestamptz_ns")

    def evolve(self) -> str | None:
        """Makes one change, and says which; or none if the one that it drew is not possible."""
        changes = (self._add, self._add, self._drop, self._replace, self._rename, self._reorder)
        change = self._random.choice((*changes, self._promote, self._promote, self._relax))
        structs = [each for each in self.schema.walk() if each.kind == "struct"]
        return change(self._random.choice(structs))

    def _add(self, parent: Field) -> str:
        random = self._random
        new = self._member(parent, 2)
        if self.version == 3 and new.kind not in (*NESTED, *NANOS) and random.random() < 0.7:
            new.default = plain_value(random, new)
        else:
            new.required = False
        if self.reuses_names and parent.dropped and random.random() < 0.5:
            # As in Iceberg, the mapping then gives the name to the new field alone.
            new.name = parent.dropped.pop().name
        parent.children.insert(random.choice((0, random.randint(0, len(parent.children)))), new)
        return f"add {new.name} to {parent.name}, with default {new.default!r}"

    def _is_free(self, field: Field) -> bool:
        return all(each.id not in self.pinned for each in field.walk())

    def _drop(self, parent: Field) -> str | None:
        old = self._random.choice(parent.children)
        if len(parent.children) == 1 or not self._is_free(old):
            return None
        parent.children.remove(old)
        parent.dropped.append(old)
        return f"drop {old.name} from {parent.name}"

    def _replace(self, parent: Field) -> str | None:
        if not self._is_free(parent):
            return None
        parent.dropped += parent.children
        parent.children = []
        return f"drop every field of {parent.name}, and {self._add(parent)}"

    def _rename(self, parent: Field) -> str | None:
        one, other = self._random.choice(parent.children), self._random.choice(parent.children)
        if self.reuses_names and one is not other:
            one.name, other.name = other.name, one.name
            return f"swap the names {one.name} and {other.name}"
        self.last_id += 1
        name = self._name(parent, f"r{self.last_id}")
        one.former_names.append(one.name)
        one.name = name
        return f"rename {one.former_names[-1]} to {name}"

    def _reorder(self, parent: Field) -> str:
        self._random.shuffle(parent.children)
        return f"reorder {parent.name}"

    def _changeable(self, parent: Field) -> list[Field]:
        keys = [each.children[0] for each in parent.walk() if each.kind == "map"]
        return [each for each in parent.walk() if each is not self.schema and each not in keys]

    def _promote(self, parent: Field) -> str | None:
        narrow = [
            each
            for each in self._changeable(parent)
            if each.kind in ("int", "float") or (each.kind == "decimal" and each.size < 38)
        ]
        if not narrow:
            return None
        field = self._random.choice(narrow)
        if field.kind == "decimal":
            field.size = self._random.randint(field.size + 1, 38)
        else:
            field.kind = "long" if field.kind == "int" else "double"
        return f"promote field {field.id}"

    def _relax(self, parent: Field) -> str:
        field = self._random.choice(self._changeable(parent))
        field.required = False
        return f"make field {field.id} optional"
