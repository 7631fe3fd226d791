package io.sinter.format.parquet.write;

import io.sinter.Internal;
import org.apache.iceberg.shaded.org.apache.parquet.column.values.bloomfilter.BloomFilter;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.iceberg.shaded.org.apache.parquet.internal.column.columnindex.ColumnIndex;
import org.apache.iceberg.shaded.org.apache.parquet.internal.column.columnindex.OffsetIndex;
import org.jspecify.annotations.Nullable;

/** What goes with the pages of a column chunk when they are copied. Offsets are the input's. */
@Internal
public record SplicedChunk(
    ColumnChunkMetaData metadata,
    @Nullable ColumnIndex columnIndex,
    OffsetIndex offsetIndex,
    @Nullable BloomFilter bloomFilter) {}
