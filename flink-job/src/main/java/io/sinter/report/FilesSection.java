package io.sinter.report;

import static io.sinter.text.Figures.bytes;
import static io.sinter.text.Figures.count;
import static io.sinter.text.Figures.time;
import static j2html.TagCreator.each;
import static j2html.TagCreator.h3;

import io.sinter.report.Charts.Bar;
import io.sinter.report.ReportData.Counts;
import io.sinter.report.ReportData.Inventory;
import io.sinter.text.Figures;
import j2html.tags.DomContent;
import j2html.tags.specialized.SectionTag;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** The live files before Sinter's commits and now. */
final class FilesSection {
  private FilesSection() {}

  static DomContent of(ReportData reportData) {
    Inventory before = reportData.before();
    Inventory now = reportData.now();
    if (now == null) {
      return ReportPage.section(
          "files", "Files", "There is no snapshot whose files could be listed.");
    }
    String finding = "Now is snapshot " + now.snapshotId() + ", of " + time(now.timeMs()) + ".";
    List<Bar> bars = new ArrayList<>();
    if (before != null) {
      finding =
          "Before is snapshot %s, of %s, on which the oldest commit below was made. %s"
              .formatted(before.snapshotId(), time(before.timeMs()), finding);
      bars.add(bar("Before", before.total()));
    }
    bars.add(bar("Now", now.total()));
    SectionTag section =
        ReportPage.section("files", "Files", finding)
            .with(
                Charts.legend(
                    "data",
                    "data files",
                    "position",
                    "position deletes",
                    "equality",
                    "equality deletes"),
                Charts.bars("Live files by kind", bars),
                partitions(before, now));
    if (reportData.history().size() > 1) {
      section.with(
          h3("At each snapshot"),
          Charts.legend(
              "data", "data files", "position", "delete files", "sinter", "commit by Sinter"),
          Charts.history(reportData.history()));
    }
    return section;
  }

  private static Bar bar(String label, Counts counts) {
    return new Bar(
        label,
        count(counts.dataFiles() + counts.deleteFiles(), "file")
            + ", "
            + bytes(counts.dataBytes() + counts.deleteBytes()),
        List.of(
            new Charts.Part(counts.dataFiles(), "data"),
            new Charts.Part(counts.positionDeleteFiles(), "position"),
            new Charts.Part(counts.equalityDeleteFiles(), "equality")));
  }

  /** Those with most files on either side come first. */
  private static DomContent partitions(@Nullable Inventory before, Inventory now) {
    Map<String, Counts> was = byPartition(before);
    Map<String, Counts> is = byPartition(now);
    TreeSet<String> names = new TreeSet<>(was.keySet());
    names.addAll(is.keySet());
    ToLongFunction<String> files =
        name -> {
          Counts both =
              was.getOrDefault(name, Counts.NONE).plus(is.getOrDefault(name, Counts.NONE));
          return (long) both.dataFiles() + both.deleteFiles();
        };
    Function<Function<Counts, String>, Function<String, String>> change =
        figure ->
            name ->
                (before == null ? "" : figure.apply(was.getOrDefault(name, Counts.NONE)) + " → ")
                    + figure.apply(is.getOrDefault(name, Counts.NONE));
    return new HtmlTable<String>()
        .words("Partition", Figures::partition)
        .figure("Data files", change.apply(each -> count(each.dataFiles())))
        .figure("Position deletes", change.apply(each -> count(each.positionDeleteFiles())))
        .figure("Equality deletes", change.apply(each -> count(each.equalityDeleteFiles())))
        .figure("Data size", change.apply(each -> bytes(each.dataBytes())))
        .of(names.stream().sorted(Comparator.comparingLong(files).reversed()).toList());
  }

  private static Map<String, Counts> byPartition(@Nullable Inventory inventory) {
    Map<String, Counts> counts = new HashMap<>();
    if (inventory != null) {
      inventory.partitions().forEach(part -> counts.put(part.partition(), part.counts()));
    }
    return counts;
  }
}
