package io.sinter.verify.splice;

import io.sinter.Internal;
import io.sinter.catalog.TableView;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.roaringbitmap.RoaringBitmap;

/**
 * A rewrite with its spliced row groups taken out of both sides: what is left to hash.
 *
 * @param table shows the files without those groups
 * @param dead for each input, by the positions that its rows now have
 * @param outputs with what their metrics say of the remaining rows
 */
@Internal
public record Remainder(
    TableView table,
    List<DataFile> inputs,
    List<RoaringBitmap> dead,
    List<DataFile> outputs,
    long splicedRows,
    long splicedChecksum) {}
