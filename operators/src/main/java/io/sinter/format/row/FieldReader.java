package io.sinter.format.row;

import io.sinter.Internal;
import io.sinter.format.column.Leaf;
import io.sinter.format.column.SchemaLeaves;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CodingErrorAction;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.UUID;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.UUIDUtil;
import org.jspecify.annotations.Nullable;

/** Reads one field, outside any list or map, from encoded rows. */
@Internal
public final class FieldReader {
  private final Type type;

  /** The field itself, or the first leaf in it. */
  private final int index;

  private final Leaf leaf;
  private final int def;

  /** No valid text has a lone surrogate, so a malformed string equals nothing that a user types. */
  private final CharsetDecoder utf8 =
      StandardCharsets.UTF_8
          .newDecoder()
          .onMalformedInput(CodingErrorAction.REPLACE)
          .replaceWith("\udc80");

  public FieldReader(SchemaLeaves columns, int fieldId) {
    this.type = columns.schema().findType(fieldId);
    int first = fieldId;
    int depth = 0;
    for (Type inner = type; inner.isNestedType(); inner = columns.schema().findType(first)) {
      first = inner.asNestedType().fields().get(0).fieldId();
      depth += inner.isStructType() ? 1 : 2;
    }
    this.index = columns.indexOf(first);
    this.leaf = columns.leaf(index);
    String[] path = leaf.descriptor().getPath();
    this.def = columns.type().getMaxDefinitionLevel(Arrays.copyOf(path, path.length - depth));
  }

  public boolean isNull(EncodedRows row) {
    return row.entries(index).nextDef() < def;
  }

  /** A primitive's value, in the form that Iceberg's transforms and expressions take. */
  public @Nullable Object value(EncodedRows row) {
    EntryCursor entry = row.entries(index);
    if (!entry.next(leaf)) {
      return null;
    }
    long number = entry.number;
    return switch (type.typeId()) {
      case BOOLEAN -> number != 0;
      case INTEGER, DATE -> (int) number;
      case FLOAT -> Float.intBitsToFloat((int) number);
      case DOUBLE -> Double.longBitsToDouble(number);
      case DECIMAL -> new BigDecimal(unscaled(entry), ((Types.DecimalType) type).scale());
      case STRING -> text(entry.buffer());
      case UUID -> UUIDUtil.convert(entry.bytes, entry.start);
      case BINARY, FIXED -> entry.buffer();
      default -> number;
    };
  }

  /** A string's own bytes, which need not be valid text. */
  public @Nullable ByteBuffer bytes(EncodedRows row) {
    EntryCursor entry = row.entries(index);
    return entry.next(leaf) ? entry.buffer() : null;
  }

  /** Whether a string is not UTF-8. */
  public boolean isMalformed(EncodedRows row) {
    ByteBuffer bytes = bytes(row);
    return bytes != null && !StandardCharsets.UTF_8.encode(text(bytes.duplicate())).equals(bytes);
  }

  private BigInteger unscaled(EntryCursor entry) {
    return leaf.isBytes()
        ? new BigInteger(entry.bytes, entry.start, (int) entry.number)
        : BigInteger.valueOf(entry.number);
  }

  private String text(ByteBuffer bytes) {
    try {
      return utf8.decode(bytes).toString();
    } catch (CharacterCodingException e) {
      throw new UncheckedIOException(e);
    }
  }
}
