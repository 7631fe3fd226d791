"""One file's own schema, which differs from its table's as other writers' do, and its rows."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from random import Random

from differential import values
from differential.forms import NULL, Form, forms
from differential.schema import NESTED, Field


@dataclass(eq=False)
class Column:
    id: int
    name: str
    kind: str
    required: bool
    has_id: bool = True
    children: list["Column"] = field(default_factory=list)
    form: Form | None = None
    draw: Callable[[], object] | None = None

    def walk(self) -> Iterator["Column"]:
        yield self
        for child in self.children:
            yield from child.walk()

    def __str__(self) -> str:
        inner = (
            self.form.arrow if self.form else f"{self.kind}<{', '.join(map(str, self.children))}>"
        )
        return f"{self.name}{f'={self.id}' * self.has_id}: {inner}{'!' * self.required}"


@dataclass
class Layout:
    """What a file is to be like.

    id_share: of the fields that carry their id. fixed: the only values of some fields.
    present: the fields that are never null. absent: those that the file lacks.
    standard: only the types that Iceberg's specification gives.
    """

    random: Random
    writer: str
    id_share: float = 1
    lossy: bool = False
    fixed: dict[int, list] = field(default_factory=dict)
    present: set[int] = field(default_factory=set)
    absent: set[int] = field(default_factory=set)
    standard: bool = False

    def __post_init__(self):
        self.two_level = self.writer == "parquet-avro" and self.random.random() < 0.6
        self.int96 = self.writer == "pyarrow" and not self.fixed and self.random.random() < 0.15
        careful = self.writer not in ("pyarrow", "parquet-avro")
        # DuckDB's dictionaries take one zero for the other.
        one_zero = self.writer == "duckdb"
        self._range = values.Range(careful or self.int96, careful, self.lossy, one_zero)

    def column(self, of: Field, parent: Field | None = None) -> Column:
        random = self.random
        inside = parent.kind if parent else None
        new = Column(of.id, of.name, of.kind, of.required, random.random() < self.id_share)
        if (inside == "list" and self.two_level) or parent is None:
            new.required = True
        elif self._may_differ(of, inside) and random.random() < 0.15:
            new.required = not of.required
        nullable = not (of.required or new.required or of.id in self.present)
        if self.writer == "pyiceberg-append" and of.kind in ("list", "map"):
            # PyIceberg writes a null collection of structs as an empty one.
            nullable &= of.children[-1].kind != "struct"
        if of.kind in NESTED:
            kept = [child for child in of.children if child.id not in self.absent]
            new.children = [self.column(child, of) for child in kept]
            if of.kind == "struct" and random.random() < 0.2 and "pyiceberg" not in self.writer:
                random.shuffle(new.children)
            draw = self._nested(new)
        else:
            new.form = self._form(of, nullable)
            draw = values.source(random, of, new.form, self._range)
        nulls = random.choice((0, 0.1, 0.1, 0.3, 0.3, 0.7, 1 if new.form else 0.5)) * nullable
        new.draw = (lambda: None if random.random() < nulls else draw()) if nulls else draw
        if of.id in self.fixed:
            new.draw = lambda: random.choice(self.fixed[of.id])
        return new

    def _may_differ(self, of: Field, inside: str | None) -> bool:
        is_key = inside == "map" and of.name == "key"
        return not (is_key or of.id in self.fixed or "pyiceberg" in self.writer)

    def _form(self, of: Field, nullable: bool) -> Form:
        if self.standard:
            return forms(of)[0]
        possible = [form for form in forms(of) if self.writer in form.writers]
        if nullable and self.writer in NULL.writers and self.random.random() < 0.04:
            possible.insert(0, NULL)
        possible = [each for each in possible if all(map(each.holds, self.fixed.get(of.id, ())))]
        return possible[0] if self.random.random() < 0.4 else self.random.choice(possible)

    def _nested(self, column: Column):
        random = self.random
        if column.kind == "struct":
            return lambda: {child.id: child.draw() for child in column.children}

        def length():
            return 40 if random.random() < 0.002 else random.choice((0, 1, 1, 2, 2, 3, 4))

        if column.kind == "list":
            return lambda: [column.children[0].draw() for _ in range(length())]
        key, value = column.children
        return lambda: list({key.draw(): value.draw() for _ in range(length())}.items())
