package io.sinter.released;

import com.fasterxml.jackson.databind.JsonNode;
import io.sinter.testing.StockReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.zip.GZIPInputStream;
import org.apache.commons.compress.archivers.ArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.Table;
import org.apache.iceberg.hadoop.HadoopTables;

/**
 * A copy of the tables that an earlier release wrote. Iceberg's metadata holds absolute paths, so
 * Hadoop's ViewFs mounts the copy where they were written.
 */
record StoredLake(Path directory) {
  private static final String WAREHOUSE = "viewfs://fixture/lake";

  static StoredLake unpack(String format, Path directory) throws IOException {
    Path archive = ReleasedList.DIRECTORY.resolve(format).resolve("lake.tar.gz");
    try (var tar = new TarArchiveInputStream(new GZIPInputStream(Files.newInputStream(archive)))) {
      for (ArchiveEntry entry = tar.getNextEntry(); entry != null; entry = tar.getNextEntry()) {
        Path file = directory.resolve(entry.getName());
        Files.createDirectories(file.getParent());
        Files.copy(tar, file);
      }
    }
    return new StoredLake(directory);
  }

  /** Hadoop's cache would hand every test the first one's mount. */
  private Map<String, String> mount() {
    return Map.of(
        "fs.viewfs.mounttable.fixture.link./lake",
        "file://" + directory.toAbsolutePath(),
        "fs.viewfs.impl.disable.cache",
        "true");
  }

  /** Runs a command that must succeed. */
  JsonNode sinter(String... command) {
    List<String> flags = new ArrayList<>(List.of("--parallelism=1"));
    flags.add("--catalog=catalog-type=hadoop");
    flags.add("--catalog=warehouse=" + WAREHOUSE);
    mount().entrySet().forEach(setting -> flags.add("--catalog=hadoop." + setting));
    return CommandResult.of(flags, command).done();
  }

  Table table(String name) {
    Configuration hadoop = new Configuration();
    mount().forEach(hadoop::set);
    return new HadoopTables(hadoop).load(WAREHOUSE + "/" + name.replace('.', '/'));
  }

  List<List<Object>> rows(String name) {
    Table table = table(name);
    return new StockReader(table, table.currentSnapshot()).rows();
  }
}
