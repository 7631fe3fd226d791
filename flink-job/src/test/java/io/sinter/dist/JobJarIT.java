package io.sinter.dist;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Looks into the finished {@code dist/sinter.jar}, so it runs in {@code mvn verify}. */
class JobJarIT {
  private static final Path TARGET = Path.of(System.getProperty("sinter.target"));
  private static final Path JAR = TARGET.resolve("dist/sinter.jar");
  private static final String SERVICES = "META-INF/services/";

  private static ZipFile jar;
  private static List<String> files;

  @BeforeAll
  static void open() throws IOException {
    jar = new ZipFile(JAR.toFile());
    files = jar.stream().filter(entry -> !entry.isDirectory()).map(ZipEntry::getName).toList();
  }

  @AfterAll
  static void close() throws IOException {
    jar.close();
  }

  @Test
  void nothingInItCanClashWithAnotherJar() {
    assertThat(classes()).contains("io/sinter/cli/Main");
    assertThat(classes()).filteredOn(name -> !name.startsWith("io/sinter/")).isEmpty();
    assertThat(files)
        .filteredOn(name -> !StringUtils.startsWithAny(name, "io/sinter/", "META-INF/"))
        .containsExactly("sinter-log4j2.properties");
    assertThat(files)
        .filteredOn(name -> name.startsWith(SERVICES) && !name.startsWith(SERVICES + "io.sinter."))
        .containsExactly(SERVICES + "org.apache.flink.table.factories.Factory");
  }

  @Test
  void aClusterHasEverythingThatItUses() throws IOException {
    assertThat(missing(classes(), jars("dist/lib", "dist/opt"))).isEmpty();
  }

  @Test
  void onlyTheDeltaLogNeedsTheOptionalJars() throws IOException {
    assertThat(missing(classes(), jars("dist/lib")).values())
        .isNotEmpty()
        .allMatch(user -> user.startsWith("io/sinter/delta/log/"));
    assertThat(jars("dist/lib")).noneMatch(jar -> jar.getFileName().toString().contains("delta"));
  }

  @Test
  void withoutLibItLacksIcebergAndHadoop() throws IOException {
    assertThat(missing(List.of("io/sinter/catalog/CatalogTables"), List.of()))
        .containsKeys(
            "org/apache/iceberg/Table", "org/apache/hadoop/fs/Path.toUri ()Ljava/net/URI;");
  }

  @Test
  void itKeepsTheLicenceAndTheNotices() throws IOException {
    assertThat(text("META-INF/LICENSE")).contains("Apache License");
    assertThat(text("META-INF/NOTICE")).contains("Jackson", "FastDoubleParser");
    assertThat(text("META-INF/thirdparty-LICENSE")).contains("MIT License");
    assertThat(text("META-INF/NOTICE.txt"))
        .contains("Commons CSV", "Commons IO", "Commons Lang", "Commons Text");
  }

  /** Each name that does not resolve, with one class that uses it. */
  private static Map<String, String> missing(List<String> users, List<Path> lib)
      throws IOException {
    List<URL> urls = new ArrayList<>();
    for (Path path : Stream.of(List.of(JAR), flink(), lib).flatMap(List::stream).toList()) {
      urls.add(path.toUri().toURL());
    }
    try (URLClassLoader classPath =
        new URLClassLoader(urls.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
      LinkageCheck linker = new LinkageCheck(classPath);
      Map<String, String> missing = new TreeMap<>();
      for (String user : users) {
        linker.missingFrom(user).forEach(name -> missing.put(name, user));
      }
      return missing;
    }
  }

  /** Flink's own jars, and not its libraries, whose versions differ between patch releases. */
  private static List<Path> flink() throws IOException {
    return Stream.of(Files.readString(TARGET.resolve("classpath")).split(File.pathSeparator))
        .map(Path::of)
        .filter(path -> path.getFileName().toString().matches("(flink|slf4j-api)-.*"))
        .toList();
  }

  private static List<Path> jars(String... directories) throws IOException {
    try (Stream<Path> files = Files.walk(TARGET.resolve("dist"))) {
      return files
          .filter(
              file ->
                  file.toString().endsWith(".jar")
                      && Stream.of(directories).map(TARGET::resolve).anyMatch(file::startsWith))
          .toList();
    }
  }

  private static List<String> classes() {
    return files.stream()
        .filter(name -> name.endsWith(".class"))
        .map(name -> StringUtils.removeEnd(name, ".class"))
        .toList();
  }

  private static String text(String name) throws IOException {
    assertThat(files).contains(name);
    return new String(
        jar.getInputStream(jar.getEntry(name)).readAllBytes(), StandardCharsets.UTF_8);
  }
}
