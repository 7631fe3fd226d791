package io.sinter.traffic;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.sinter.error.SinterException;
import io.sinter.predicate.SqlLiterals;
import io.sinter.text.TextFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.apache.commons.lang3.StringUtils;

/**
 * Parses the text of a traffic file.
 *
 * <p>A table's owner picks the file and sees the refusal, but the job's rights open it. So nothing
 * is quoted from a file until its header has shown that it is a traffic file.
 */
final class TrafficFileParser {
  private static final String TABLE = "table";
  private static final String WHERE = "where";
  private static final String READS = "reads";
  private static final List<String> COLUMNS = List.of(TABLE, WHERE, READS);
  private static final int MAX_TITLE_LINES = 20;

  /** How exports spell a missing predicate. None of them is a condition. */
  private static final Set<String> NO_PREDICATE = Set.of("null", "\\n", "n/a", "na", "-");

  private static final Pattern PLAIN =
      Pattern.compile("\\+?(\\d+\\.?\\d*|\\.\\d+)([eE][+-]?\\d+)?");
  private static final Pattern AMBIGUOUS = Pattern.compile("[1-9]\\d{0,2}[.,]\\d{3}");
  private static final Pattern COMMA_GROUPS = Pattern.compile("[1-9]\\d{0,2}(,\\d{3})+(\\.\\d+)?");
  private static final Pattern POINT_GROUPS = Pattern.compile("[1-9]\\d{0,2}(\\.\\d{3})+(,\\d+)?");
  private static final Pattern GROUP_SPACE = Pattern.compile("(?<=\\d)[\\h'’](?=\\d{3}(?!\\d))");
  private static final Pattern COMMENT = Pattern.compile("(?m)^(#|//).*+");
  private static final Pattern JSON_START = Pattern.compile("\\s*+(\\{|\\[\\s*+[{\\]])");
  private static final Pattern TOTAL = Pattern.compile("(?i)(grand )?totals?:?");
  private static final ObjectMapper JSON =
      new ObjectMapper().enable(JsonParser.Feature.STRICT_DUPLICATE_DETECTION);

  record Row(String table, ReadTraffic.Read read) {}

  private final String what;
  private final List<Row> rows = new ArrayList<>();
  private long line;

  private TrafficFileParser(String what) {
    this.what = what;
  }

  static List<Row> parse(String text, String what) {
    TrafficFileParser parser = new TrafficFileParser(what);
    String uncommented = COMMENT.matcher(text).replaceAll("");
    if (JSON_START.matcher(uncommented).lookingAt()) {
      parser.readJson(uncommented);
    } else {
      parser.readCsv(text);
    }
    return parser.rows;
  }

  private void readJson(String text) {
    try (JsonParser json = JSON.createParser(text)) {
      for (JsonToken token = json.nextToken(); token != null; token = json.nextToken()) {
        line = json.currentTokenLocation().getLineNr();
        if (token == JsonToken.START_OBJECT) {
          addObject(JSON.readTree(json));
        } else if (token != JsonToken.START_ARRAY && token != JsonToken.END_ARRAY) {
          throw refusal("each row must be a JSON object with table, where and reads");
        }
      }
    } catch (JsonProcessingException malformed) {
      line = malformed.getLocation() == null ? line : malformed.getLocation().getLineNr();
      throw refusal("it is not valid JSON, or it repeats a key");
    } catch (IOException impossible) {
      throw new UncheckedIOException(impossible);
    }
  }

  private void addObject(JsonNode object) {
    Map<String, JsonNode> fields = new HashMap<>();
    for (Map.Entry<String, JsonNode> field : object.properties()) {
      String name = clean(field.getKey()).toLowerCase(Locale.ROOT);
      if (COLUMNS.contains(name)
          && (fields.put(name, field.getValue()) != null || field.getValue().isContainerNode())) {
        throw refusal(name + " must have one plain value");
      }
    }
    // Exports leave out a null, but beside a key of another name it is more likely misspelt.
    boolean whereMisspelt = !fields.containsKey(WHERE) && object.size() > fields.size();
    JsonNode table = fields.get(TABLE);
    JsonNode reads = fields.get(READS);
    if (table == null || reads == null || whereMisspelt) {
      throw refusal(
          "the object has no " + (table == null ? TABLE : reads == null ? READS : WHERE) + " key");
    }
    JsonNode where = fields.get(WHERE);
    add(table.asText(""), where == null ? "" : where.asText(""), reads.asText(""), ',');
  }

  /** The header is the first line that names the three columns, under any of the delimiters. */
  private void readCsv(String text) {
    List<String> top = text.lines().limit(MAX_TITLE_LINES + 1).toList();
    String missing = "";
    for (int index = 0; index < top.size(); index++) {
      for (char delimiter : new char[] {',', ';', '\t', '|'}) {
        List<String> header =
            names(List.of(StringUtils.splitPreserveAllTokens(top.get(index), delimiter)));
        List<String> absent = COLUMNS.stream().filter(name -> !header.contains(name)).toList();
        if (absent.isEmpty()) {
          readRecords(String.join("\n", text.lines().skip(index).toList()), delimiter, index);
          return;
        } else if (absent.size() == 1) {
          missing = ". Line " + (index + 1) + " lacks " + absent.get(0);
        }
      }
    }
    throw TextFile.refusal(
        what,
        text.isBlank()
            ? "it is empty"
            : "it is not JSON Lines, and has no header that names table, where and reads"
                + missing);
  }

  private void readRecords(String text, char delimiter, int linesAbove) {
    CSVFormat format =
        CSVFormat.DEFAULT
            .builder()
            .setDelimiter(delimiter)
            .setIgnoreEmptyLines(false)
            .setIgnoreSurroundingSpaces(true)
            .build();
    line = linesAbove + 1L;
    try (CSVParser csv = CSVParser.parse(text, format)) {
      List<String> header = List.of();
      for (CSVRecord record : csv) {
        List<String> cells = record.stream().map(TrafficFileParser::clean).toList();
        if (header.isEmpty()) {
          header = checkedHeader(names(cells));
        } else if (!cells.stream().allMatch(String::isEmpty)
            && !cells.get(0).startsWith("#")
            && !names(cells).equals(header)) {
          addRecord(header, cells, delimiter);
        }
        line = linesAbove + csv.getCurrentLineNumber() + 1;
      }
    } catch (IOException | UncheckedIOException malformed) {
      throw refusal("a quoted cell is not closed, or a quote inside it is not doubled");
    }
  }

  private List<String> checkedHeader(List<String> header) {
    for (String name : COLUMNS) {
      if (header.stream().filter(name::equals).count() != 1) {
        throw refusal("the header must name the column " + name + " once");
      }
    }
    return header;
  }

  private void addRecord(List<String> header, List<String> cells, char delimiter) {
    if (cells.stream().skip(header.size()).anyMatch(cell -> !cell.isEmpty())) {
      throw refusal(
          "the row has more cells than the header. Put double quotes around a cell that holds the"
              + " delimiter");
    }
    List<String> values =
        COLUMNS.stream()
            .map(header::indexOf)
            .map(i -> i < cells.size() ? cells.get(i) : "")
            .toList();
    add(values.get(0), values.get(1), values.get(2), delimiter);
  }

  private void add(String table, String where, String reads, char delimiter) {
    String name = clean(table);
    if (TOTAL.matcher(name).matches()) {
      return;
    } else if (!StringUtils.containsAny(name, '.', '/')) {
      throw refusal("table " + SqlLiterals.quoted(name) + " is neither db.table nor a directory");
    }
    String predicate = clean(where);
    boolean whole = NO_PREDICATE.contains(predicate.toLowerCase(Locale.ROOT));
    rows.add(
        new Row(
            name, new ReadTraffic.Read(whole ? "" : predicate, count(clean(reads), delimiter))));
  }

  /** Only a comma as delimiter settles that the point is the decimal mark. */
  private double count(String cell, char delimiter) {
    String text = cell.length() > 64 ? "" : GROUP_SPACE.matcher(cell).replaceAll("");
    boolean decimalPoint = delimiter == ',';
    if (!decimalPoint && AMBIGUOUS.matcher(text).matches()) {
      throw refusal(
          "reads %s could be thousands or a fraction. Write it without a thousands separator"
              .formatted(SqlLiterals.quoted(cell)));
    } else if (COMMA_GROUPS.matcher(text).matches()) {
      text = text.replace(",", "");
    } else if (!PLAIN.matcher(text).matches()) {
      text =
          (POINT_GROUPS.matcher(text).matches() ? text.replace(".", "") : text).replace(',', '.');
    }
    if (!PLAIN.matcher(text).matches() || Double.parseDouble(text) > Long.MAX_VALUE * 1.0) {
      throw refusal("reads " + SqlLiterals.quoted(cell) + " is not a count of zero or more");
    }
    return Double.parseDouble(text);
  }

  private static List<String> names(List<String> cells) {
    return cells.stream()
        .map(cell -> clean(StringUtils.strip(clean(cell), "\"")).toLowerCase(Locale.ROOT))
        .toList();
  }

  private static String clean(String cell) {
    return StringUtils.strip(cell, " \t\r\n\u00a0\u200b\ufeff");
  }

  private SinterException refusal(String cause) {
    return TextFile.refusal(what, line, cause);
  }
}
