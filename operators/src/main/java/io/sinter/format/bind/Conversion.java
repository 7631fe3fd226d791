package io.sinter.format.bind;

import io.sinter.error.UnsupportedFileException;
import io.sinter.format.column.ColumnValues;
import org.apache.iceberg.types.Type;

/**
 * Turns stored values into those of a wanted leaf, or refuses the file.
 *
 * @param mayRefuse whether some stored values have no equal in the wanted type
 * @param rule throws {@link ArithmeticException} for such a value
 */
record Conversion(String column, Type wanted, boolean mayRefuse, Rule rule) {
  interface Rule {
    void add(ColumnValues in, int index, ColumnValues out);
  }

  void apply(ColumnValues in, ColumnValues out) {
    out.clear();
    try {
      for (int i = 0; i < in.count; i++) {
        rule.add(in, i, out);
      }
    } catch (ArithmeticException e) {
      // The value itself may be private, and the message becomes a table property.
      throw new UnsupportedFileException(
          "its column %s holds a value that type %s cannot hold exactly (%s)"
              .formatted(column, wanted, e.getMessage()),
          "Rewrite the file with an engine that rounds or widens such values as you intend");
    }
  }
}
