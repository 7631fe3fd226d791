"""What the table should hold: each writer's own rows, and which of them are deleted."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from differential.schema import Field, fits, project


@dataclass(eq=False)
class DataFile:
    """unbound: why a rewrite would lose or confuse a whole column, if it would.

    has_unfit_key: an equality delete meets a value that the key's type cannot hold. Engines
    disagree on whether it matches, even once that column is dropped.
    """

    path: str
    partition: dict
    rows: list[dict]
    unbound: str | None = None
    dead: set[int] = field(default_factory=set)
    dead_by_position: set[int] = field(default_factory=set)
    dead_by_equality_file: dict[str, set[int]] = field(default_factory=dict)
    has_vector: bool = False
    has_unfit_key: bool = False
    first_row_id: int | None = None

    def live(self) -> Iterator[tuple[int, dict]]:
        return ((pos, row) for pos, row in enumerate(self.rows) if pos not in self.dead)

    def obstacle(self, schema: Field) -> str | None:
        """Why the file may be set aside."""
        all_fit = all(fits(schema, project(schema, row, {})) for row in self.rows)
        if self.unbound or (all_fit and not self.has_unfit_key):
            return self.unbound
        return "a value is too fine or too large for its column"
