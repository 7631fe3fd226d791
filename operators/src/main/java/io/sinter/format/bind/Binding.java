package io.sinter.format.bind;

import io.sinter.Internal;
import io.sinter.delta.schema.DeltaColumns;
import io.sinter.error.Problem;
import io.sinter.error.UnsupportedFileException;
import io.sinter.format.bind.StoredField.Shape;
import io.sinter.format.bind.StoredField.StoredLeaf;
import io.sinter.format.column.SchemaLeaves;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.mapping.MappedField;
import org.apache.iceberg.mapping.MappedFields;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.shaded.org.apache.parquet.schema.MessageType;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * Matches the fields of a file's schema with the wanted ones: by id, or else by the table's name
 * mapping, and never by their order. One thread uses it for many files.
 */
@Internal
public final class Binding {
  private static final String MAPPING = TableProperties.DEFAULT_NAME_MAPPING;

  /** Which stored fields a read may leave out. */
  public interface Omissions {
    Omissions ANY = id -> true;

    /** The id is null for a field that has none, even through the name mapping. */
    boolean allows(@Nullable Integer id);
  }

  /** A wanted field that the file has, and the way down to it. */
  private record Place(StoredField stored, String path, LevelMapping levels, int rep) {}

  private final SchemaLeaves columns;
  private final @Nullable String mappingJson;
  private final @Nullable DeltaColumns delta;
  private final Omissions omissions;
  private @Nullable NameMapping mapping;
  private @Nullable MessageType lastSchema;
  private List<LeafSource> lastSources = List.of();

  public Binding(SchemaLeaves columns, @Nullable String mappingJson, Omissions omissions) {
    this(columns, mappingJson, null, omissions);
  }

  /** A Delta table's own rules take the place of both the ids and the mapping. */
  public Binding(
      SchemaLeaves columns,
      @Nullable String mappingJson,
      @Nullable DeltaColumns delta,
      Omissions omissions) {
    this.delta = delta;
    this.columns = columns;
    this.mappingJson = mappingJson;
    this.omissions = omissions;
  }

  public SchemaLeaves columns() {
    return columns;
  }

  /** One source for each wanted leaf. */
  @SuppressWarnings("ReferenceEquality") // Consecutive files with one schema share the object.
  List<LeafSource> sources(MessageType file) {
    if (file != lastSchema) {
      List<LeafSource> sources = new ArrayList<>();
      Place root = new Place(StoredField.root(file), "", LevelMapping.ROOT, 0);
      bindStruct(null, columns.schema().asStruct(), root, sources);
      lastSources = sources;
      lastSchema = file;
    }
    return lastSources;
  }

  private void bindStruct(
      @Nullable Integer structId, Types.StructType wanted, Place place, List<LeafSource> sources) {
    Map<Integer, StoredField> byId = new HashMap<>();
    String omitted = null;
    for (StoredField child : place.stored().children()) {
      Integer id = idOf(structId, child);
      StoredField twin = id == null ? null : byId.put(id, child);
      if (twin != null && (delta == null || wanted.field(Objects.requireNonNull(id)) != null)) {
        throw new UnsupportedFileException(
            "its columns %s and %s are both field %d"
                .formatted(place.path() + twin.name(), place.path() + child.name(), id),
            "Correct the table property " + MAPPING + ", or the file's ids");
      } else if (omitted == null && (id == null || wanted.field(id) == null)) {
        omitted = omissions.allows(id) ? null : place.path() + child.name();
      }
    }
    if (byId.isEmpty() && !wanted.fields().isEmpty()) {
      throw unbound(place);
    } else if (omitted != null) {
      throw wouldLose(omitted);
    }
    for (NestedField field : wanted.fields()) {
      bind(field, byId.get(field.fieldId()), place, sources);
    }
  }

  private @Nullable Integer idOf(@Nullable Integer structId, StoredField child) {
    if (delta != null) {
      return delta.idOf(structId, child.name(), child.id());
    }
    return child.id() == null ? mappedId(structId, child.name()) : child.id();
  }

  private UnsupportedFileException wouldLose(String column) {
    return new UnsupportedFileException(
        "its column " + column + " is not one that the table has or had, and would be lost",
        "Add the column to the table"
            + (delta == null ? " and to its property " + MAPPING : "")
            + ", or set drop-unmapped-columns=true");
  }

  private UnsupportedFileException unbound(Place place) {
    String column =
        place.path()
            + place.stored().children().stream().map(StoredField::name).findAny().orElse("");
    if (delta != null) {
      return new UnsupportedFileException(
          "neither its column " + column + " nor any beside it is one of the table's",
          UnsupportedFileException.REWRITE_ELSEWHERE);
    }
    return new UnsupportedFileException(
        "its column %s and those beside it have no field id, and %s"
            .formatted(
                column,
                mappingJson == null
                    ? "the table has no name mapping"
                    : "the table's name mapping has none of their names"),
        "Map their names to the table's fields in the table property " + MAPPING);
  }

  private @Nullable Integer mappedId(@Nullable Integer structId, String name) {
    if (mappingJson == null) {
      return null;
    }
    try {
      mapping = mapping == null ? NameMappingParser.fromJson(mappingJson) : mapping;
      MappedFields fields =
          structId == null
              ? mapping.asMappedFields()
              : Optional.ofNullable(mapping.find(structId))
                  .map(MappedField::nestedMapping)
                  .orElse(null);
      return fields == null ? null : fields.id(name);
    } catch (RuntimeException e) {
      throw new UnsupportedFileException(
          "its column %s has no field id, and the name mapping is invalid: %s"
              .formatted(name, Problem.cause(e)),
          "Correct the table property " + MAPPING);
    }
  }

  private void bind(
      NestedField field, @Nullable StoredField stored, Place parent, List<LeafSource> sources) {
    String name = columns.schema().findColumnName(field.fieldId());
    Type type = field.type();
    if (stored == null) {
      repeat(lacking(field, name, parent), type, sources);
      return;
    }
    LevelMapping levels = parent.levels().enter(stored.def(), field.isOptional(), name);
    Place place = new Place(stored, parent.path() + stored.name() + ".", levels, parent.rep());
    if (stored.shape() == Shape.NULL) {
      repeat(
          new LeafSource.Stored(stored.leaves().get(0), levels, Conversions.ofNulls(name, type)),
          type,
          sources);
    } else if (stored.shape() != shapeOf(type)) {
      throw Conversions.mismatch(name, stored.shape().name().toLowerCase(Locale.ROOT), type);
    } else if (type.isStructType()) {
      bindStruct(field.fieldId(), type.asStructType(), place, sources);
    } else if (type.isNestedType()) {
      bindEntries(type.asNestedType().fields(), name, place, sources);
    } else {
      StoredLeaf own = stored.leaves().get(0);
      Conversion conversion =
          Conversions.find(name, own.leaf(), columns.leaf(sources.size()), type);
      sources.add(new LeafSource.Stored(own, levels, conversion));
    }
  }

  /** An element, key or value is known by its place, whatever its name. */
  private void bindEntries(
      List<NestedField> fields, String name, Place collection, List<LeafSource> sources) {
    StoredField stored = collection.stored();
    LevelMapping levels = collection.levels().enter(stored.def() + 1, true, name);
    Place entry = new Place(stored, collection.path(), levels, collection.rep() + 1);
    for (int i = 0; i < fields.size(); i++) {
      StoredField child = i < stored.children().size() ? stored.children().get(i) : null;
      if (delta == null
          && child != null
          && child.id() != null
          && child.id() != fields.get(i).fieldId()) {
        throw new UnsupportedFileException(
            "its column %s has field id %d, where the table has %d"
                .formatted(entry.path() + child.name(), child.id(), fields.get(i).fieldId()),
            UnsupportedFileException.REWRITE_ELSEWHERE);
      }
      bind(fields.get(i), child, entry, sources);
    }
  }

  private static LeafSource lacking(NestedField field, String name, Place parent) {
    StoredLeaf donor = null;
    if (!parent.levels().isCertain()) {
      donor =
          parent.stored().leaves().stream()
              .min(Comparator.comparingInt(each -> each.leaf().maxRep()))
              .orElseThrow(() -> Conversions.mismatch(name, "an empty group", field.type()));
    }
    return new LeafSource.Lacking(field, name, donor, parent.levels(), parent.rep());
  }

  /** Adds the source once for each leaf of the type. */
  private static void repeat(LeafSource source, Type type, List<LeafSource> sources) {
    if (type.isNestedType()) {
      type.asNestedType().fields().forEach(field -> repeat(source, field.type(), sources));
    } else {
      sources.add(source);
    }
  }

  private static Shape shapeOf(Type type) {
    return switch (type.typeId()) {
      case STRUCT -> Shape.STRUCT;
      case LIST -> Shape.LIST;
      case MAP -> Shape.MAP;
      default -> Shape.PRIMITIVE;
    };
  }
}
