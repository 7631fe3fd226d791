package io.sinter.verify.read;

import io.sinter.error.GateRejection;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Function;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.transforms.Transform;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.ByteBuffers;
import org.jspecify.annotations.Nullable;

/** Holds each value of one of an output's columns against the partition that its entry claims. */
final class PartitionCheck implements EntryReader {
  private final EntryReader reader;
  private final Type type;
  private final ValueFingerprints.Meaning meaning;
  private final boolean isIdentity;
  private final Function<Object, @Nullable Object> transform;
  private final @Nullable Object claimed;
  private final long claimedWord;
  private final String complaint;
  private @Nullable DecodedValues checkedDictionary;

  @SuppressWarnings("unchecked") // The transform is given values of the type that it is bound to.
  private PartitionCheck(
      EntryReader reader,
      LeafPlan plan,
      PartitionField field,
      @Nullable Object claimed,
      String file) {
    this.reader = reader;
    this.type = plan.field().type();
    this.meaning = Objects.requireNonNull(plan.meaning());
    this.isIdentity = field.transform().isIdentity();
    this.transform = ((Transform<Object, Object>) field.transform()).bind(type);
    this.claimed = claimed instanceof CharSequence text ? text.toString() : claimed;
    this.claimedWord =
        isIdentity && claimed != null ? ValueFingerprints.UNSEEDED.of(claimed, type) : 0;
    this.complaint = file + " has a row of another partition in field " + field.name();
  }

  /** A reader that checks each partition field of which this column is the source. */
  static EntryReader around(
      EntryReader reader, LeafPlan plan, PartitionSpec spec, ContentFile<?> file) {
    EntryReader checked = reader;
    for (int i = 0; i < spec.fields().size(); i++) {
      PartitionField field = spec.fields().get(i);
      if (field.sourceId() == plan.field().fieldId() && !field.transform().isVoid()) {
        Object claimed = file.partition().get(i, Object.class);
        checked = new PartitionCheck(checked, plan, field, claimed, file.location());
      }
    }
    return checked;
  }

  @Override
  @SuppressWarnings("ReferenceEquality") // A dictionary is one object for its whole chunk.
  public @Nullable ColumnEntries read() throws IOException {
    ColumnEntries run = reader.read();
    if (run == null) {
      return null;
    }
    // Every transform but void gives null for null, and for nothing else.
    require(run.present == (claimed == null ? 0 : run.count));
    if (run.present > 0 && run.dictionary == null) {
      check(run.plain);
    } else if (run.present > 0 && run.dictionary != null && run.dictionary != checkedDictionary) {
      checkedDictionary = run.dictionary;
      check(run.dictionary);
    }
    return run;
  }

  private void check(DecodedValues values) {
    long[] words = meaning.words(values, new long[values.count]);
    for (int i = 0; i < values.count; i++) {
      require(
          isIdentity
              ? words[i] == claimedWord
              : Objects.equals(transform.apply(value(values, i, words[i])), claimed));
    }
  }

  private Object value(DecodedValues values, int index, long word) {
    return switch (type.typeId()) {
      case INTEGER, DATE -> (int) word;
      case DECIMAL ->
          new BigDecimal(
              values.isBytes
                  ? new BigInteger(ByteBuffers.toByteArray(values.buffer(index)))
                  : BigInteger.valueOf(word),
              ((Types.DecimalType) type).scale());
      case STRING -> StandardCharsets.UTF_8.decode(values.buffer(index)).toString();
      case UUID -> new UUID(values.buffer(index).getLong(0), values.buffer(index).getLong(8));
      case BINARY, FIXED -> values.buffer(index);
      default -> word;
    };
  }

  private void require(boolean holds) {
    if (!holds) {
      throw GateRejection.of(complaint);
    }
  }
}
