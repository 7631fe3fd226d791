package io.sinter.dist;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.commons.ClassRemapper;
import org.objectweb.asm.commons.Remapper;
import org.objectweb.asm.tree.ClassNode;

/** Finds the classes, methods and fields that a class uses and a class path lacks. Runs no code. */
final class LinkageCheck {
  private record Declaration(List<String> parents, Set<String> members) {
    static Declaration of(ClassReader file) {
      ClassNode type = new ClassNode();
      file.accept(type, ClassReader.SKIP_CODE);
      Set<String> members = new HashSet<>();
      type.methods.forEach(method -> members.add(method.name + " " + method.desc));
      type.fields.forEach(field -> members.add(field.name + " " + field.desc));
      return new Declaration(
          Stream.concat(Stream.ofNullable(type.superName), type.interfaces.stream()).toList(),
          members);
    }
  }

  private final ClassLoader classPath;
  private final Map<String, Optional<Declaration>> declarations = new HashMap<>();

  LinkageCheck(ClassLoader classPath) {
    this.classPath = classPath;
  }

  Set<String> missingFrom(String className) {
    Set<String> missing = new TreeSet<>();
    // A remapper is shown every name in a class file, wherever it stands.
    Remapper names =
        new Remapper() {
          @Override
          public String map(String type) {
            if (declaration(type).isEmpty()) {
              missing.add(type);
            }
            return type;
          }

          @Override
          public String mapMethodName(String owner, String name, String descriptor) {
            return mapFieldName(owner, name, descriptor);
          }

          @Override
          public String mapFieldName(String owner, String name, String descriptor) {
            // Arrays have no class file, and the methods of handles take any descriptor.
            boolean isDeclared = !owner.startsWith("[") && !owner.startsWith("java/lang/invoke/");
            if (isDeclared && !has(owner, name + " " + descriptor)) {
              missing.add(owner + "." + name + " " + descriptor);
            }
            return name;
          }
        };
    read(className)
        .orElseThrow()
        .accept(new ClassRemapper(new ClassNode(), names), ClassReader.SKIP_DEBUG);
    return missing;
  }

  private boolean has(String owner, String member) {
    Declaration type = declaration(owner).orElse(null);
    return type != null
        && (type.members().contains(member)
            || (!member.startsWith("<init>")
                && type.parents().stream().anyMatch(parent -> has(parent, member))));
  }

  private Optional<Declaration> declaration(String className) {
    return declarations.computeIfAbsent(className, name -> read(name).map(Declaration::of));
  }

  private Optional<ClassReader> read(String className) {
    try (InputStream file = classPath.getResourceAsStream(className + ".class")) {
      return file == null ? Optional.empty() : Optional.of(new ClassReader(file));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
