package io.sinter.upkeep.fsck;

import io.sinter.Internal;
import io.sinter.catalog.TableView;
import io.sinter.error.Problem;
import io.sinter.error.SinterException;
import io.sinter.error.SinterException.Code;
import io.sinter.format.check.FileFinding;
import io.sinter.io.NormalizedLocation;
import io.sinter.io.PackedList;
import io.sinter.text.Figures;
import io.sinter.upkeep.UpkeepCommit;
import io.sinter.upkeep.UpkeepResult;
import io.sinter.upkeep.UpkeepTarget;
import io.sinter.upkeep.files.FileKind;
import io.sinter.upkeep.files.Fingerprints;
import io.sinter.upkeep.files.ReachableFiles;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.Snapshot;
import org.jspecify.annotations.Nullable;

/**
 * Checks that the head of main matches what is stored, and if asked repairs it. Of a table that is
 * published it checks both branches, and repairs the source.
 */
@Internal
public final class Fsck {
  private static final DateTimeFormatter STAMP =
      DateTimeFormatter.ofPattern("yyyyMMdd'T'HHmmss.SSS'Z'", Locale.ROOT).withZone(ZoneOffset.UTC);

  /**
   * What to do.
   *
   * @param files files that the user knows to be bad
   * @param dropDeletes lets a repair drop damaged delete files, whose rows then come back
   */
  public record Options(boolean repair, List<String> files, boolean dropDeletes, boolean dryRun) {}

  /**
   * What was found and done.
   *
   * @param remaining the findings that the head still has
   * @param snapshotId the repair's, or null if nothing was committed
   * @param backup the directory with copies of the removed files, if any still existed
   */
  public record Result(
      String table,
      boolean dryRun,
      int checkedFiles,
      List<FileFinding> findings,
      List<FileFinding> remaining,
      @Nullable Long snapshotId,
      @Nullable String backup,
      List<String> warnings)
      implements UpkeepResult {
    @Override
    public String describe() {
      String checked = table + ": checked " + Figures.count(checkedFiles, "file");
      if (findings.isEmpty()) {
        return checked + ", and found nothing wrong";
      }
      String repaired =
          snapshotId == null
              ? ""
              : "\nRepaired in snapshot %d, which has %s left%s"
                  .formatted(
                      snapshotId,
                      Figures.count(remaining.size(), "problem"),
                      backup == null ? "" : ". The removed files are backed up in " + backup);
      return "%s, and found %s%s%s"
          .formatted(
              checked,
              Figures.count(findings.size(), "problem"),
              Figures.lines(PackedList.transform(findings, FileFinding::describe)),
              repaired);
    }
  }

  private Fsck() {}

  public static Result run(UpkeepTarget target, Options options) {
    TableView whole = target.refresh();
    TableView table = target.onItsBranch(whole);
    HeadInspector inspector = new HeadInspector(target, named(target, table, options.files()));
    HeadInspection before = inspector.inspect(table);
    List<FileFinding> remaining = before.findings();
    Long snapshotId = null;
    String backup = null;
    if (options.repair() && !options.dryRun() && !remaining.isEmpty()) {
      Optional.ofNullable(table.delta())
          .ifPresent(delta -> delta.definition().checkRowsMayGo(target.name()));
      String directory =
          table.metadata().location() + "/_fsck/" + STAMP.format(target.clock().instant());
      HeadRepair repair = new HeadRepair(inspector, options.dropDeletes(), directory);
      snapshotId = new UpkeepCommit(target, "fsck").run(table, repair::write);
      remaining = inspector.inspect(target.onItsBranch(target.refresh(table))).findings();
      backup = snapshotId == null ? null : repair.backup();
      for (FileFinding finding : remaining) {
        if (repair.dropped().contains(finding.file())) {
          throw new SinterException(
              Code.FAILED,
              "The head of %s still lists %s after the repair".formatted(table, finding.file()));
        }
      }
    }
    List<FileFinding> published = inspectPublished(target, whole, inspector);
    List<String> advice = new ArrayList<>(advice(remaining, options));
    if (!published.isEmpty()) {
      advice.add(
          "The published branch has damage. Its next publication has only the source's files; if"
              + " that fails, move the branch to the source's head");
    }
    return new Result(
        target.name(),
        options.dryRun(),
        before.files(),
        redact(target, List.of(before.findings(), published)),
        redact(target, List.of(remaining, published)),
        snapshotId,
        backup,
        advice);
  }

  private static List<FileFinding> inspectPublished(
      UpkeepTarget target, TableView table, HeadInspector inspector) {
    return target
        .policy(table)
        .publishTo()
        .filter(name -> table.metadata().ref(name) != null && table.metadata().ref(name).isBranch())
        .map(name -> inspector.inspect(table.asMain(name)).findings())
        .orElse(List.of());
  }

  /** Each finding once, with no credential in it. */
  private static List<FileFinding> redact(UpkeepTarget target, List<List<FileFinding>> findings) {
    List<FileFinding> redacted = new PackedList<>();
    Fingerprints seen = new Fingerprints();
    for (FileFinding each :
        (Iterable<FileFinding>) findings.stream().flatMap(List::stream)::iterator) {
      String detail =
          each.detail().isEmpty()
              ? ""
              : target.table().redact(new Problem(Code.FAILED, each.detail())).message();
      FileFinding finding =
          new FileFinding(
              each.fault(), each.holds(), each.file(), each.partition(), each.rowsAtRisk(), detail);
      if (seen.add(Fingerprints.of(finding.toString()))) {
        redacted.add(finding);
      }
    }
    return redacted;
  }

  /** The manifests' spellings of the files. One that an earlier repair removed is no mistake. */
  private static List<String> named(UpkeepTarget target, TableView table, List<String> files) {
    Snapshot head = table.metadata().currentSnapshot();
    ReachableFiles reachable = new ReachableFiles(target).newRemainder();
    List<String> found = new ArrayList<>();
    for (String file : files) {
      reachable.add(table, head == null ? List.of() : List.of(head));
      List<String> spellings = spellings(reachable, file);
      if (spellings.isEmpty()) {
        reachable.addAll(table);
        spellings = spellings(reachable, file);
      }
      if (spellings.isEmpty()) {
        throw SinterException.badInput(
            "Cannot find %s among the data and delete files of %s"
                .formatted(StringUtils.abbreviate(file, 1000), table));
      }
      found.addAll(spellings);
    }
    return found;
  }

  private static List<String> spellings(ReachableFiles reachable, String file) {
    Set<FileKind> content =
        EnumSet.of(FileKind.DATA, FileKind.POSITION_DELETES, FileKind.EQUALITY_DELETES);
    return reachable.spellings(List.of(file), content).getOrDefault(file, Set.of()).stream()
        .filter(each -> NormalizedLocation.of(each).mayShareStoreWith(NormalizedLocation.of(file)))
        .toList();
  }

  private static List<String> advice(List<FileFinding> remaining, Options options) {
    Set<String> advice = new LinkedHashSet<>();
    for (FileFinding finding : remaining) {
      if (finding.holds().equals(FileFinding.METADATA)) {
        advice.add(
            "Damaged metadata cannot be repaired: put the file back, or restore an earlier snapshot");
      } else if (finding.fault() == FileFinding.Fault.UNREADABLE) {
        advice.add(
            "An unreadable file may be sound, so a repair removes it only if --file names it");
      } else if (finding.fault() == FileFinding.Fault.INCONSISTENT) {
        advice.add(
            "A file of another size that has its rows may be sound, so a repair removes it only if"
                + " --file names it");
      } else if (finding.losesRows()
          && finding.holds().equals(FileFinding.DELETES)
          && !options.dropDeletes()) {
        advice.add(
            "Dropping a delete file brings its rows back, so a repair needs --drop-deletes for that");
      } else if (!options.repair() || options.dryRun()) {
        advice.add(
            "Nothing was changed. A repair removes damaged files from the table, with their rows");
      }
    }
    return List.copyOf(advice);
  }
}
