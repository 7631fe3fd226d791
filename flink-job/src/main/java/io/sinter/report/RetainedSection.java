package io.sinter.report;

import static io.sinter.text.Figures.bytes;
import static io.sinter.text.Figures.count;
import static io.sinter.text.Figures.time;
import static j2html.TagCreator.details;
import static j2html.TagCreator.each;
import static j2html.TagCreator.span;
import static j2html.TagCreator.summary;

import io.sinter.report.Charts.Bar;
import io.sinter.report.ReportData.HeldFile;
import io.sinter.report.ReportData.Holder;
import io.sinter.report.ReportData.Inventory;
import io.sinter.report.ReportData.Retained;
import j2html.tags.DomContent;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** The old files that snapshots still hold. */
final class RetainedSection {
  private RetainedSection() {}

  static DomContent of(ReportData reportData) {
    Retained retained = reportData.retained();
    if (retained.files() == 0) {
      return ReportPage.section(
          "retained", "Retained storage", "No older snapshot holds a file that has left the head.");
    }
    String finding =
        ("%s in %s left the head but is not deleted: the snapshots below still hold it, until they"
                + " expire. The commits above replaced %s of it.")
            .formatted(
                bytes(retained.bytes()),
                count(retained.files(), "file"),
                bytes(retained.bytesReplacedBySinter()));
    Inventory now = reportData.now();
    long live = now == null ? 0 : now.total().dataBytes() + now.total().deleteBytes();
    return ReportPage.section("retained", "Retained storage", finding)
        .with(
            Charts.bars(
                "Live and retained bytes",
                List.of(
                    new Bar("Live", bytes(live), (double) live, "data"),
                    new Bar(
                        "Retained", bytes(retained.bytes()), (double) retained.bytes(), "held"))),
            new HtmlTable<Holder>()
                .code("Held by snapshot", Holder::snapshotId)
                .code("Time, UTC", each -> time(each.timeMs()))
                .words("Pinned by", RetainedSection::pins)
                .figure("Files", each -> count(each.files()))
                .figure("Size", each -> bytes(each.bytes()))
                .of(
                    retained.holders().stream()
                        .sorted(Comparator.comparing(each -> each.refs().isEmpty()))
                        .toList()),
            details(
                summary("The files, largest first"),
                new HtmlTable<HeldFile>()
                    .add("File", "path", each -> span(each.location()))
                    .figure("Size", each -> bytes(each.bytes()))
                    .code(
                        "Replaced by", each -> each.replacedBy() == null ? "–" : each.replacedBy())
                    .words("Held by", RetainedSection::holders)
                    .of(retained.largest())));
  }

  private static String pins(Holder holder) {
    List<String> pins = new ArrayList<>(holder.refs());
    pins.addAll(holder.keptFor());
    return String.join(", ", pins);
  }

  private static String holders(HeldFile file) {
    List<String> holders = new ArrayList<>(file.refs());
    holders.add(count(file.snapshots(), "snapshot") + " up to " + file.newestSnapshotId());
    return String.join(", ", holders);
  }
}
