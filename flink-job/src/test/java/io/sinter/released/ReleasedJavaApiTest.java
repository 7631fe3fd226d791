package io.sinter.released;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.Catalog;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The public classes that are not internal, and the two that users name in configuration. */
class ReleasedJavaApiTest {
  private static final Pattern OWN_TYPE = Pattern.compile("io\\.sinter\\.[\\w.$]*\\w");
  private static final List<Class<?>> RELEASED = new ArrayList<>();

  @BeforeAll
  static void findClasses() throws Exception {
    for (Class<?> type : ProductClasses.all()) {
      if (ProductClasses.isReleased(type)) {
        RELEASED.add(type);
      }
    }
  }

  @Test
  void classesAndMembers() throws IOException {
    List<String> entries = new ArrayList<>(signatures());
    entries.addAll(releasedByName());

    ReleasedList.named("java-api.txt").check(entries);
  }

  @Test
  void noSignatureHasAnInternalType() {
    List<String> names = RELEASED.stream().map(Class::getName).toList();

    assertThat(signatures())
        .filteredOn(
            entry ->
                !OWN_TYPE
                    .matcher(entry)
                    .results()
                    .map(MatchResult::group)
                    .allMatch(names::contains))
        .as("released signatures that would release an internal type with them")
        .isEmpty();
  }

  /** Of these only the name is released, and what Flink or Iceberg calls on it. */
  private static List<String> releasedByName() {
    List<String> entries = new ArrayList<>();
    for (String name : List.of("io.sinter.cli.Main", "io.sinter.table.SqliteJdbcCatalog")) {
      Class<?> type;
      try {
        type = Class.forName(name);
      } catch (ClassNotFoundException e) {
        continue;
      }
      if (Modifier.isPublic(type.getModifiers())) {
        entries.add(name + " is public");
      }
      if (Catalog.class.isAssignableFrom(type)) {
        entries.add(name + " is a " + Catalog.class.getName());
      }
      Stream.concat(
              Stream.of(type.getConstructors()).filter(each -> each.getParameterCount() == 0),
              Stream.of(type.getMethods()).filter(each -> each.getName().equals("main")))
          .forEach(each -> entries.add(name + " " + signature(each)));
    }
    return entries;
  }

  private static List<String> signatures() {
    return RELEASED.stream()
        .flatMap(
            type ->
                Stream.concat(declaration(type), members(type).map(each -> signature(each)))
                    .map(entry -> type.getName() + " " + entry))
        .toList();
  }

  /** Each supertype is an entry of its own, so that one more is no break. */
  private static Stream<String> declaration(Class<?> type) {
    return Stream.of(
            Stream.of("is " + type.toGenericString().replace(" " + type.getName(), "")),
            Stream.<TypeVariable<?>>of(type.getTypeParameters())
                .map(each -> "bounds " + each + " by " + Arrays.toString(each.getBounds())),
            Stream.concat(
                    Stream.ofNullable(type.getGenericSuperclass()),
                    Stream.of(type.getGenericInterfaces()))
                .filter(each -> each != Object.class)
                .map(Type::getTypeName)
                .map(name -> "is a " + name))
        .flatMap(entries -> entries);
  }

  /** Those that it inherits are Iceberg's, or else listed under a supertype that is released. */
  private static Stream<Member> members(Class<?> type) {
    return Stream.<Member[]>of(
            type.getDeclaredFields(), type.getDeclaredConstructors(), type.getDeclaredMethods())
        .flatMap(Stream::of)
        .filter(each -> (each.getModifiers() & (Modifier.PUBLIC | Modifier.PROTECTED)) != 0)
        .filter(each -> !each.isSynthetic());
  }

  private static String signature(Member member) {
    String owner = member.getDeclaringClass().getName();
    String text =
        member instanceof Field field
            ? field.toGenericString()
            : ((Executable) member).toGenericString();
    return text.replace(owner + "." + member.getName(), member.getName())
        .replace(owner + "(", "new(");
  }
}
