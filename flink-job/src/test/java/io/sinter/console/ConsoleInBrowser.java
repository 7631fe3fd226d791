package io.sinter.console;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.awaitility.Awaitility.await;

import io.sinter.Sinter;
import io.sinter.cli.Main;
import io.sinter.flink.ExecutionEnvironments;
import io.sinter.flink.LiveStateAccumulator;
import io.sinter.testing.TestTable;
import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;

/** Needs Chromium, so {@code src/it/console/run} runs it, and {@code mvn verify} does not. */
@Timeout(300)
class ConsoleInBrowser {
  private static final String ODD = "db.<script>alert(1)<script>";
  private static final int DESKTOP = 1200;
  private static final int PHONE = 390;

  @TempDir Path directory;
  private TestFleet fleet;
  private ChromeDriver browser;

  @BeforeEach
  void start() {
    fleet = new TestFleet(directory);
    ChromeOptions options =
        new ChromeOptions()
            .setBinary(System.getProperty("sinter.chromium"))
            .addArguments(
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                "--user-data-dir=" + directory.resolve("profile"));
    if (System.getProperty("user.name").equals("root")) {
      options.addArguments("--no-sandbox");
    }
    browser =
        new ChromeDriver(
            new ChromeDriverService.Builder()
                .usingDriverExecutable(new File(System.getProperty("sinter.chromedriver")))
                .build(),
            options);
    emulate(DESKTOP, "light");
  }

  @AfterEach
  void stop() {
    browser.quit();
    fleet.close();
  }

  private void emulate(int width, String scheme) {
    browser.executeCdpCommand(
        "Emulation.setDeviceMetricsOverride",
        Map.of(
            "width",
            width,
            "height",
            width == PHONE ? 1400 : 620,
            "deviceScaleFactor",
            1,
            "mobile",
            false));
    browser.executeCdpCommand(
        "Emulation.setEmulatedMedia",
        Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", scheme))));
  }

  private static void soon(ThrowingRunnable check) {
    await()
        .atMost(Duration.ofSeconds(40))
        .ignoreExceptionsInstanceOf(WebDriverException.class)
        .untilAsserted(check);
  }

  private String text(String selector) {
    return String.valueOf(
        browser.executeScript(
            "return [...document.querySelectorAll(arguments[0])].map(each => each.innerText).join('|')",
            selector));
  }

  @Test
  void fromTheFleetToACauseByKeyboard() {
    fleet.table("db.fine", 1);
    fleet.table(ODD, 8, "daily-budget", "<img src=x onerror=alert(2)>");
    fleet.table("db.behind", 8);
    try (ConsoleServer console = fleet.console(0, null, null)) {
      browser.get(console.url().toString());
      soon(() -> assertThat(text("#fleet td.name")).isEqualTo(ODD + "|db.behind|db.fine"));

      browser.findElement(By.name("q")).sendKeys("script");
      soon(() -> assertThat(text("#fleet td.name")).isEqualTo(ODD));
      browser.navigate().refresh();
      assertThat(text("#count")).isEqualTo("1 of 3 tables");
      soon(() -> browser.findElement(By.linkText(ODD)).sendKeys(Keys.ENTER));

      soon(() -> assertThat(text("#state")).contains("Failing", "daily-budget", "<img src=x"));
      assertThat(text("h1")).isEqualTo(ODD);
      assertThat(text(".command code")).isEqualTo("sinter options -- '" + ODD + "'");
      assertThat(browser.findElements(By.cssSelector("body script, img"))).isEmpty();
    }
  }

  @Test
  void throughOutagesAndBackWithThePlaceKept() {
    TestTable table = fleet.table("db.orders", 8);
    URI url;
    try (ConsoleServer console = fleet.console(0, null, null)) {
      url = console.url();
      browser.get(url + "table?name=db.orders");
      soon(() -> browser.findElement(By.cssSelector("#options summary")).sendKeys(Keys.ENTER));
      long place = placeOfTheOptions();
      assertThat(browser.executeScript("return scrollY > 0")).isEqualTo(true);
      TestFleet.down = true;
      soon(() -> assertThat(text("#live")).contains("The catalog cannot be read", "Due: "));
      assertThat(placeOfTheOptions()).isCloseTo(place, within(2L));
      TestFleet.down = false;
      soon(() -> assertThat(text("#live")).doesNotContain("cannot be read"));
      table.table().updateProperties().set("sinter.priority", "7").commit();
      soon(() -> assertThat(text("#options tr")).containsPattern("priority\\s+7"));
      assertThat(placeOfTheOptions()).isCloseTo(place, within(2L));
    }
    soon(() -> assertThat(text("#offline")).contains("cannot be reached", "seconds old"));
    try (ConsoleServer again = fleet.console(url.getPort(), null, null)) {
      assertThat(again.url()).isEqualTo(url);
      soon(() -> assertThat(browser.findElement(By.id("offline")).isDisplayed()).isFalse());
      assertThat(
              browser.executeScript(
                  "return document.activeElement.matches('#options details[open] summary')"))
          .isEqualTo(true);
    }
  }

  private long placeOfTheOptions() {
    return (Long)
        browser.executeScript(
            "return Math.round(document.getElementById('options').getBoundingClientRect().top)");
  }

  /** Leaves the pictures in the build directory. */
  @Test
  void everyPageFitsADesktopAndAPhone() throws Exception {
    TestTable orders =
        fleet.table("shop.orders", 12, "enabled", "true", "max-bytes-per-second", "40");
    fleet.table("shop.payments", 8, "daily-budget", "plenty");
    fleet.table("shop.countries", 1);
    fleet.table("logs.archive", 8, "enabled", "false");
    fleet.table("logs.metrics", 8, "daily-budget", "1");
    List<String> compact =
        new ArrayList<>(List.of("compact", "shop.orders", "--set=max-bytes-per-second=1GB"));
    fleet
        .catalog
        .config()
        .properties()
        .forEach((key, value) -> compact.add("--catalog=" + key + "=" + value));
    assertThat(
            Main.run(
                new PrintWriter(new StringWriter()),
                new PrintWriter(System.err, true),
                compact.toArray(String[]::new)))
        .isZero();
    orders.table().refresh();
    for (int i = 0; i < 10; i++) {
      orders.upsert(orders.rows(100 * i, 100 * i + 50, "w"));
    }
    StreamExecutionEnvironment env = ExecutionEnvironments.forOnePass(2, Map.of());
    Sinter.forCatalog(fleet.catalog.config().properties())
        .option("min-commit-interval", "0s")
        .parallelism(2)
        .attach(env);
    JobClient job = env.executeAsync();
    Path pictures = Files.createDirectories(Path.of("target/screenshots"));
    try (ConsoleServer console = fleet.console(0, null, () -> LiveStateAccumulator.of(job))) {
      for (String page :
          List.of("workers", "", "table?name=shop.orders", "table?name=shop.payments")) {
        for (int width : List.of(DESKTOP, PHONE)) {
          emulate(width, width == PHONE ? "dark" : "light");
          browser.get(console.url() + page);
          soon(
              () ->
                  assertThat(text("#live"))
                      .contains(
                          page.isEmpty()
                              ? "running, "
                              : page.equals("workers") ? " left" : "Options in force"));
          assertThat(browser.findElements(By.cssSelector("#chart canvas")))
              .hasSize(page.startsWith("table") ? 1 : 0);
          assertThat((Long) browser.executeScript("return document.documentElement.scrollWidth"))
              .as(page)
              .isLessThanOrEqualTo(width);
          String name = page.isEmpty() ? "fleet" : page.replaceAll(".*\\.", "");
          Files.write(
              pictures.resolve(name + "-" + width + ".png"),
              browser.getScreenshotAs(OutputType.BYTES));
        }
      }
    } finally {
      job.cancel().get();
    }
  }

  /** It reports the time, and asserts none. */
  @Test
  void aThousandTablesAreOnOnePage() throws IOException {
    for (int i = 0; i < 1000; i++) {
      fleet.table("db.t" + i, 1);
    }
    try (ConsoleServer console = fleet.console(0, null, null)) {
      browser.get(console.url().toString());
      soon(() -> assertThat(text("#count")).isEqualTo("1,000 tables"));
      List<Long> millis = new ArrayList<>();
      for (int load = 0; load < 20; load++) {
        browser.navigate().refresh();
        millis.add(
            (Long)
                browser.executeScript(
                    "return Math.round(performance.getEntriesByType('navigation')[0].responseEnd)"));
        assertThat(browser.findElements(By.cssSelector("#fleet tbody tr"))).hasSize(1000);
      }
      Collections.sort(millis);
      System.out.printf(
          "The fleet page of 1,000 tables answers in %d ms, and in %d at most%n",
          millis.get(10), millis.get(19));
    }
  }
}
