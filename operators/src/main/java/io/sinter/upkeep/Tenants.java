package io.sinter.upkeep;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import io.sinter.table.Overlap;
import io.sinter.table.Problem;
import io.sinter.table.SinterException;
import io.sinter.table.SinterException.Code;
import io.sinter.table.TableView;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.FileInfo;
import org.jspecify.annotations.Nullable;

/** Looks in a listing for signs that a table's directory is not its alone. */
final class Tenants {
  private static final Pattern METADATA = Pattern.compile(".*\\.metadata\\.json(\\.gz)?");
  private static final Pattern PATH_BASED = Pattern.compile("v\\d+\\..*");
  private static final JsonFactory JSON = new JsonFactory();

  /** A catalog is told of a metadata file within moments of its being written, or never. */
  private static final Duration COMMIT_TIME = Duration.ofMinutes(1);

  private final TableView table;
  private final List<FileInfo> listing;
  private final List<FileInfo> unknown;

  /** The table must have been loaded after the listing was made. */
  Tenants(TableView table, List<FileInfo> listing) {
    this.table = table;
    this.listing = listing;
    Set<String> known = new HashSet<>();
    metadataFiles(table.metadata()).forEach(file -> known.add(tail(file)));
    this.unknown =
        listing.stream()
            .filter(file -> isMetadata(file.location()))
            .filter(file -> !isAtHome(file) || !known.contains(tail(file.location())))
            .toList();
  }

  private static String tail(String location) {
    return Address.of(location).name();
  }

  static boolean isMetadata(String location) {
    return METADATA.matcher(location).matches();
  }

  /** The current metadata file, those in its log, and a path-based table's hint. */
  static List<String> metadataFiles(TableMetadata table) {
    List<String> files = new ArrayList<>();
    Optional.ofNullable(table.metadataFileLocation()).ifPresent(files::add);
    table.previousFiles().forEach(entry -> files.add(entry.file()));
    files.add(table.location() + "/metadata/version-hint.text");
    return files;
  }

  private boolean isAtHome(FileInfo file) {
    Address directory = Address.of(file.location()).parent();
    String usual = table.metadata().location() + "/metadata";
    String custom = table.metadata().property(TableProperties.WRITE_METADATA_LOCATION, usual);
    return directory.path().equals(Address.of(usual).path())
        || directory.path().equals(Address.of(custom).path());
  }

  /** A file of another table that is in the same directory or below it. */
  Optional<String> stranger(Overlap overlap) {
    List<Supplier<Optional<String>>> checks = new ArrayList<>();
    for (FileInfo file : unknown) {
      checks.add(
          () -> Optional.of(file.location()).filter(any -> !isAtHome(file) || isForeign(file)));
    }
    int root = Address.of(table.metadata().location()).path().length();
    return Stream.concat(
            listing.stream()
                .map(FileInfo::location)
                .filter(location -> Address.of(location).path().indexOf("/_delta_log/", root) >= 0),
            overlap.all(checks).stream().flatMap(Optional::stream))
        .findFirst();
  }

  private boolean isForeign(FileInfo file) {
    String uuid = uuid(table.io(), file.location());
    return uuid != null && !uuid.equals(table.uuid());
  }

  /** Null if the file has none, is half written, or is gone. */
  static @Nullable String uuid(FileIO io, String location) {
    try (InputStream stored = io.newInputFile(location).newStream();
        JsonParser json =
            JSON.createParser(
                tail(location).contains(".gz") ? new GZIPInputStream(stored) : stored)) {
      json.nextToken();
      while (json.nextToken() == JsonToken.FIELD_NAME) {
        if (json.currentName().equals("table-uuid")) {
          return json.nextTextValue();
        }
        json.nextToken();
        json.skipChildren();
      }
      return null;
    } catch (JsonProcessingException | EOFException | ZipException halfWritten) {
      return null;
    } catch (IOException | RuntimeException e) {
      if (io.newInputFile(location).exists()) {
        throw new SinterException(
            Code.UNREADABLE_FILE, "Cannot read " + location + ": " + Problem.cause(e), e);
      }
      return null;
    }
  }

  /** Refuses a table that has gone on under another name, as after registering its directory. */
  void checkNotForked(Instant now) {
    String current = tail(String.valueOf(table.metadata().metadataFileLocation()));
    long updated =
        listing.stream()
            .filter(file -> isAtHome(file) && tail(file.location()).equals(current))
            .mapToLong(FileInfo::createdAtMillis)
            .findFirst()
            .orElse(Long.MAX_VALUE);
    for (FileInfo file : unknown) {
      String name = tail(file.location());
      // A path-based commit writes under a random name first, which has neither form.
      boolean otherKind =
          PATH_BASED.matcher(current).matches()
              ? name.matches("\\d{5}-.*")
              : PATH_BASED.matcher(name).matches();
      boolean settled =
          name.matches("\\d{5}-.*")
              && file.createdAtMillis() < now.minus(COMMIT_TIME).toEpochMilli()
              // The loser of a race has the winner's number, and about its time.
              && (name.substring(0, 5).compareTo(StringUtils.left(current, 5)) > 0
                  || file.createdAtMillis() - updated > COMMIT_TIME.toMillis());
      if (file.createdAtMillis() > updated
          && (otherKind || settled)
          && isAtHome(file)
          && !isForeign(file)) {
        throw Territory.refuse(
            table,
            ("%s is newer than its current metadata, so the table may be in use under another"
                    + " name. Use that name, or remove the file if a failed commit left it")
                .formatted(file.location()));
      }
    }
  }
}
