package io.sinter.released;

import io.sinter.Internal;
import io.sinter.Sinter;
import io.sinter.cli.Main;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Modifier;
import java.net.URISyntaxException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.ClassNode;

/** The classes of both modules, as the class path has them. */
final class ProductClasses {
  private ProductClasses() {}

  static List<Class<?>> all() throws IOException, URISyntaxException, ClassNotFoundException {
    List<Class<?>> classes = new ArrayList<>();
    for (Class<?> anchor : List.of(Sinter.class, Main.class)) {
      Path module = Path.of(anchor.getProtectionDomain().getCodeSource().getLocation().toURI());
      try (FileSystem jar = Files.isDirectory(module) ? null : FileSystems.newFileSystem(module)) {
        for (String name : namesUnder(jar == null ? module : jar.getPath("/"))) {
          classes.add(Class.forName(name, false, anchor.getClassLoader()));
        }
      }
    }
    return classes;
  }

  private static List<String> namesUnder(Path root) throws IOException {
    try (Stream<Path> files = Files.walk(root)) {
      return files
          .map(file -> root.relativize(file).toString())
          .filter(name -> name.endsWith(".class"))
          .map(name -> StringUtils.removeEnd(name, ".class").replaceAll("[/\\\\]", "."))
          .toList();
    }
  }

  /** Whether a program can name the class, and neither it nor one around it is internal. */
  static boolean isReleased(Class<?> type) throws IOException {
    return (type.getModifiers() & (Modifier.PUBLIC | Modifier.PROTECTED)) != 0
        && !isMarkedInternal(type)
        && (type.getEnclosingClass() == null || isReleased(type.getEnclosingClass()));
  }

  /** The annotation is kept in the class file only, where reflection does not look. */
  private static boolean isMarkedInternal(Class<?> type) throws IOException {
    ClassNode node = new ClassNode();
    try (InputStream file = type.getResourceAsStream("/" + Type.getInternalName(type) + ".class")) {
      new ClassReader(file).accept(node, ClassReader.SKIP_CODE);
    }
    return Stream.of(node.invisibleAnnotations, node.visibleAnnotations)
        .flatMap(Stream::ofNullable)
        .flatMap(List::stream)
        .anyMatch(each -> each.desc.equals(Type.getDescriptor(Internal.class)));
  }
}
