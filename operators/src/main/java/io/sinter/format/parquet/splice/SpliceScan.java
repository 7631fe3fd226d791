package io.sinter.format.parquet.splice;

import io.sinter.Internal;
import io.sinter.catalog.TableView;
import io.sinter.format.fetch.FetchedFile;
import io.sinter.format.fetch.ReadAhead;
import io.sinter.format.parquet.read.ParquetOpener;
import io.sinter.io.IoParallelism;
import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import org.apache.iceberg.DataFile;

/** Opens Parquet files in order, with their footers fetched ahead. */
@Internal
public final class SpliceScan implements AutoCloseable {
  private final TableView table;
  private final SpliceRules rules;
  private final Iterator<DataFile> files;
  private final ParquetOpener opener;

  public SpliceScan(TableView table, List<DataFile> files, SpliceRules rules) {
    this.table = table;
    this.rules = rules;
    this.files = files.iterator();
    this.opener = new ParquetOpener(new ReadAhead(table.io(), files, IoParallelism.of(table.io())));
    opener.reads().fetchOnlyEnds();
  }

  public SpliceSource next() {
    DataFile file = files.next();
    try {
      return new SpliceSource(file, table.spec(file), opener.reads().next(), opener, rules);
    } catch (IOException | RuntimeException e) {
      throw FetchedFile.unreadable(file.location(), e);
    }
  }

  @Override
  public void close() {
    opener.close();
  }
}
