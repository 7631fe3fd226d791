package io.sinter.cli.output;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sinter.Internal;
import io.sinter.task.SetAsideFile;
import io.sinter.text.Figures;
import java.util.ArrayList;
import java.util.List;

/** Files that are set aside, as text and as JSON. */
@Internal
public final class SetAsideView {
  private static final int MAX_LINES = 10;

  private SetAsideView() {}

  public static void addTo(ObjectNode fields, List<SetAsideFile> files) {
    ArrayNode array = fields.putArray("set_aside");
    for (SetAsideFile file : files) {
      array
          .addObject()
          .put("path", file.location())
          .put("code", file.problem().code().label())
          .put("message", file.problem().message());
    }
  }

  public static List<String> lines(List<SetAsideFile> files) {
    List<String> lines = new ArrayList<>();
    if (!files.isEmpty()) {
      lines.add(Figures.count(files.size(), "file") + " set aside:");
    }
    files.stream().limit(MAX_LINES).forEach(file -> lines.add("  " + file.problem().message()));
    if (files.size() > MAX_LINES) {
      lines.add("  and " + (files.size() - MAX_LINES) + " more, which --json lists");
    }
    return lines;
  }
}
