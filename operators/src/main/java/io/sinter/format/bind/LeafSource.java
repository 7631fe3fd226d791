package io.sinter.format.bind;

import io.sinter.format.bind.StoredField.StoredLeaf;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** Where the entries of one wanted leaf come from, in files of one schema. */
sealed interface LeafSource {
  /** The column that is read, if any. */
  @Nullable StoredLeaf from();

  LevelMapping levels();

  /**
   * A column that holds the leaf's values.
   *
   * @param conversion null if they serve as they are
   */
  record Stored(StoredLeaf from, LevelMapping levels, @Nullable Conversion conversion)
      implements LeafSource {}

  /**
   * The file lacks the leaf, or a struct, list or map that it lies in.
   *
   * @param field the outermost field that is lacking
   * @param name that field's
   * @param from a column under that field's parent, whose levels tell where the parent occurs. Null
   *     if it occurs once in every row
   * @param levels as far down as the parent
   * @param parentRep how many lists and maps the field lies in
   */
  record Lacking(
      NestedField field, String name, @Nullable StoredLeaf from, LevelMapping levels, int parentRep)
      implements LeafSource {}
}
