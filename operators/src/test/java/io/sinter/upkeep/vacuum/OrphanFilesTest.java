package io.sinter.upkeep.vacuum;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sinter.catalog.CatalogConfig;
import io.sinter.catalog.TableHandle;
import io.sinter.catalog.TableName;
import io.sinter.io.DirectoryListing;
import io.sinter.testing.TestTable;
import io.sinter.upkeep.UpkeepFixtures;
import io.sinter.upkeep.UpkeepTarget;
import io.sinter.upkeep.files.TableLocations;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.actions.DeleteOrphanFiles.PrefixMismatchMode;
import org.apache.iceberg.hadoop.HadoopFileIO;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.SupportsPrefixOperations;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Orphans on a store whose listing spells its files differently from the table. */
@Timeout(60)
class OrphanFilesTest {
  /** A bucket that is a local directory, and that lists its files under the given prefix. */
  private static final class Bucket implements SupportsPrefixOperations {
    private static final long serialVersionUID = 1L;
    private final HadoopFileIO disk = new HadoopFileIO(new CatalogConfig(Map.of()).hadoop());
    private final String listedAs;

    Bucket(String listedAs) {
      this.listedAs = listedAs;
    }

    private static String local(String location) {
      return location.replaceFirst("^s3a?://[^/]*", "");
    }

    @Override
    public InputFile newInputFile(String location) {
      return disk.newInputFile(local(location));
    }

    @Override
    public OutputFile newOutputFile(String location) {
      return disk.newOutputFile(local(location));
    }

    @Override
    public void deleteFile(String location) {
      disk.deleteFile(local(location));
    }

    @Override
    public Iterable<FileInfo> listPrefix(String prefix) {
      assertThat(prefix).endsWith("/");
      return DirectoryListing.of(disk, local(prefix)).stream()
          .map(
              file -> new FileInfo(listedAs + file.location(), file.size(), file.createdAtMillis()))
          .toList();
    }

    @Override
    public void deletePrefix(String prefix) {
      throw new UnsupportedOperationException();
    }
  }

  @TempDir Path directory;
  private TableMetadata metadata;
  private Path live;
  private Path stray;

  @BeforeEach
  void create() throws IOException {
    TestTable table = TestTable.builder().at(directory);
    DataFile file = table.files().data(table.rows(0, 5, "v")).get(0);
    live = UpkeepFixtures.path(file.location());
    stray = UpkeepFixtures.write(directory.resolve("data/stray.parquet"));
    table
        .table()
        .newAppend()
        .appendFile(
            DataFiles.builder(table.table().spec())
                .copy(file)
                .withPath("s3a://bucket" + live)
                .build())
        .commit();
    TableMetadata local = ((BaseTable) table.table()).operations().current();
    metadata =
        TableMetadataParser.fromJson(
            local.metadataFileLocation(),
            TableMetadataParser.toJson(local)
                .replace("\"" + directory + "\"", "\"s3a://bucket" + directory + "\""));
  }

  private OrphanFiles orphans(String listedAs) {
    return new OrphanFiles(target(listedAs));
  }

  private UpkeepTarget target(String listedAs) {
    TableHandle handle =
        new TableHandle(
            new TableName("db.t"),
            () -> new StaticTableOperations(metadata, new Bucket(listedAs), null));
    return UpkeepFixtures.target(Duration.ofDays(4), handle);
  }

  @Test
  void takesS3aForS3() {
    assertThat(orphans("s3://bucket").run()).containsExactly("s3://bucket" + stray);
    assertThat(stray).doesNotExist();
    assertThat(live).exists();
  }

  @Test
  void stopsAtAnotherAuthorityUnlessToldHowToTakeIt() {
    assertThatThrownBy(() -> orphans("s3://alias").run())
        .hasMessageContaining("they may be one file");
    assertThat(List.of(live, stray)).allMatch(Files::exists);

    List<String> onlyStray = List.of("s3://alias" + stray);
    assertThat(orphans("s3://alias").equalAuthorities(Map.of("other, alias", "bucket")).plan())
        .isEqualTo(onlyStray);
    assertThat(orphans("s3://alias").prefixMismatchMode(PrefixMismatchMode.IGNORE).plan())
        .isEqualTo(onlyStray);
    assertThat(orphans("s3://alias").prefixMismatchMode(PrefixMismatchMode.DELETE).plan())
        .hasSize(2);
  }

  @Test
  void aWholeBucketMayHoldATablesFilesButIsNeverSearched() {
    metadata =
        TableMetadata.buildFrom(metadata)
            .setProperties(Map.of(TableProperties.WRITE_DATA_LOCATION, "s3://data"))
            .setLocation("s3://bucket")
            .build();
    TableLocations tableLocations = new TableLocations(target("s3://bucket").table().refresh());

    assertThat(List.of("s3://data/0101/a.parquet", "s3://bucket/metadata/a.avro"))
        .allMatch(tableLocations::contains);
    assertThat(tableLocations.contains("s3://other/a.parquet")).isFalse();
    assertThatThrownBy(() -> orphans("s3://bucket").run()).hasMessageContaining("a whole bucket");
  }

  @Test
  void looksOnlyInsideTheTable() {
    assertThat(orphans("s3://bucket").location("s3://bucket" + directory + "/metadata").plan())
        .isEmpty();
    assertThatThrownBy(
            () -> orphans("s3://bucket").location("s3://bucket" + directory + "/..").plan())
        .hasMessageContaining("only in the table's own directory");
  }
}
