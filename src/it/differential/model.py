"""What the table should hold: each writer's own rows, and which of them are deleted."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from differential.schema import Field, fits, project


@dataclass(eq=False)
class DataFile:
    """unbound: why a rewrite would lose or confuse a whole column, if it would."""

    path: str
    partition: dict
    rows: list[dict]
    unbound: str | None = None
    dead: set[int] = field(default_factory=set)
    dead_by_position: set[int] = field(default_factory=set)
    dead_by_equality_file: dict[str, set[int]] = field(default_factory=dict)
    has_vector: bool = False
    first_row_id: int | None = None

    def live(self) -> Iterator[tuple[int, dict]]:
        return ((pos, row) for pos, row in enumerate(self.rows) if pos not in self.dead)

    def obstacle(self, schema: Field) -> str | None:
        """Why the file may be set aside."""
        if self.unbound or all(fits(schema, project(schema, row, {})) for row in self.rows):
            return self.unbound
        return "a value is too fine or too large for its column"
