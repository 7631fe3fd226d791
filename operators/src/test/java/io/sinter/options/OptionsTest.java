package io.sinter.options;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sinter.table.DeclaredOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.description.HtmlFormatter;
import org.apache.flink.util.TimeUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OptionsTest {
  private static TablePolicy command(String key, String value) {
    return new JobSettings(Map.of(), Map.of(key, value)).resolve(Map.of());
  }

  @Test
  void theCommandBeatsTheTableWhichBeatsTheJob() {
    Map<String, String> job = Map.of("priority", "2");
    Map<String, String> table = Map.of("sinter.priority", "3");

    assertThat(JobSettings.NONE.resolve(Map.of()).priority()).isEqualTo(1);
    assertThat(new JobSettings(job, Map.of()).resolve(Map.of()).priority()).isEqualTo(2);
    assertThat(new JobSettings(job, Map.of()).resolve(table).priority()).isEqualTo(3);
    assertThat(new JobSettings(job, Map.of("sinter.priority", "4")).resolve(table).priority())
        .isEqualTo(4);
  }

  @ParameterizedTest
  @CsvSource({
    "768MB,805306368",
    "768 mb,805306368",
    "805306368,805306368",
    "1.5 GiB,1610612736",
    "0,0"
  })
  void sizes(String text, long bytes) {
    assertThat(command("daily-budget", text).dailyBudget()).hasValue(bytes);
  }

  @ParameterizedTest
  @CsvSource({
    "2030-01-31,2030-01-31T00:00:00Z",
    "2030-01-31 06:00,2030-01-31T06:00:00Z",
    "2030-01-31 06:00:30 UTC,2030-01-31T06:00:30Z",
    "2030-01-31t06:00:00z,2030-01-31T06:00:00Z",
    "2030-01-31 06:00 +02:00,2030-01-31T04:00:00Z"
  })
  void times(String text, Instant time) {
    assertThat(command("pause-until", text).pauseUntil()).isEqualTo(time);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "min-input-files|0|a whole number from 1",
        "min-input-files|ten|a whole number from 1",
        "delete-ratio-threshold|NaN|a number above 0 and at most 1",
        "target-file-size-bytes|0|a size such as 768MB",
        "daily-budget|1.500|a size such as 768MB",
        "daily-budget|99999999999 tb|a size such as 768MB",
        "poll-interval|30|a duration such as 30s or 5min",
        "poll-interval|0s|a duration such as 30s or 5min",
        "pause-until|01/02/2030|a time such as 2030-01-31 06:00",
        "strategy|fast|one of auto, rewrite-data, rewrite-deletes",
        "enabled|maybe|true or false"
      })
  void aBadValueSaysWhatIsExpected(String key, String value, String expected) {
    assertThatThrownBy(() -> command(key, value))
        .hasMessage("Invalid value '%s' for option '%s': expected %s", value, key, expected);
  }

  @Test
  void aBadPropertyIsListedAndTheOthersApply() {
    TablePolicy policy =
        JobSettings.NONE.resolve(
            Map.of(
                "sinter.min-input-file", "9", "sinter.priority", "7", "sinter.request.x", "purge"));

    assertThat(policy.mistakes())
        .containsExactly(
            "Unknown option 'sinter.min-input-file'. Did you mean 'sinter.min-input-files'?");
    assertThat(policy.priority()).isEqualTo(7);
    assertThat(policy.heldByMistake()).isFalse();
    assertThat(JobSettings.NONE.resolve(Map.of("sinter.daily-budget", "lots")).heldByMistake())
        .isTrue();
  }

  @Test
  void theKeyCacheIsTheJobsAlone() {
    assertThat(new JobSettings(Map.of("key-cache-size", "0"), Map.of()).keyCacheBytes()).isZero();
    assertThat(JobSettings.NONE.resolve(Map.of("sinter.key-cache-size", "1tb")).mistakes())
        .containsExactly(
            "Table property 'sinter.key-cache-size' is ignored: all tables share the cache, so set it for the job");
  }

  @Test
  void rewriteAllIsForOneRunOnly() {
    Map<String, String> all = Map.of("rewrite-all", "true");

    assertThatThrownBy(() -> new JobSettings(all, Map.of()))
        .hasMessageContaining("standing policy");
    assertThatThrownBy(new JobSettings(Map.of(), all)::checkContinuous)
        .hasMessageContaining("standing policy");
    assertThat(JobSettings.NONE.resolve(Map.of("sinter.rewrite-all", "true")).rewriteAll())
        .isFalse();
  }

  /** With -Dsinter.docs=write it writes the table instead. */
  @Test
  void theReferenceMatchesTheDefinitions() throws IOException {
    Path page = Path.of(System.getProperty("sinter.root"), "docs", "options.md");
    String header = "| Option | Default | Meaning |\n| --- | --- | --- |\n";
    String text = Files.readString(page);
    StringBuilder expected =
        new StringBuilder(text.substring(0, text.indexOf(header))).append(header);
    for (ConfigOption<?> option : DeclaredOptions.all()) {
      String meaning = new HtmlFormatter().format(option.description());
      expected.append(
          "| `%s` | %s | %s |\n".formatted(option.key(), show(option.defaultValue()), meaning));
    }
    if ("write".equals(System.getProperty("sinter.docs"))) {
      Files.writeString(page, expected);
    }

    assertThat(Files.readString(page))
        .as("docs/options.md; see docs/contributing.md")
        .isEqualTo(expected.toString());
  }

  private static String show(Object value) {
    if (value instanceof Duration duration) {
      return "`" + (duration.isZero() ? "0 s" : TimeUtils.formatWithHighestUnit(duration)) + "`";
    }
    return value == null
        ? "unset"
        : "`" + (value instanceof MemorySize size ? size.toString() : value) + "`";
  }
}
