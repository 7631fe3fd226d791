package io.sinter.testing;

import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.tools.ToolProvider;

/** Sinter and its tests afresh, with one class changed. The libraries stay warm. */
public final class Mutant extends URLClassLoader {
  private static final String CLASS_PATH = System.getProperty("java.class.path");

  private Mutant(Path changed) throws IOException {
    super(new URL[] {changed.toUri().toURL()}, Mutant.class.getClassLoader());
    for (String entry : CLASS_PATH.split(File.pathSeparator)) {
      if (Files.isDirectory(Path.of(entry))) {
        addURL(Path.of(entry).toUri().toURL());
      }
    }
  }

  /** Compiles the text, in place of a source file, into a scratch directory. */
  public static Mutant compile(Path directory, Path original, String text) throws IOException {
    Path source = Files.writeString(directory.resolve(original.getFileName()), text);
    String[] options = {
      "-proc:none", "-nowarn", "-cp", CLASS_PATH, "-d", directory.toString(), source.toString()
    };
    if (ToolProvider.getSystemJavaCompiler().run(null, null, null, options) != 0) {
      throw new IllegalStateException("Cannot compile the changed " + original.getFileName());
    }
    return new Mutant(directory);
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    if (!name.startsWith("io.sinter.")) {
      return super.loadClass(name, resolve);
    }
    synchronized (getClassLoadingLock(name)) {
      Class<?> loaded = findLoadedClass(name);
      return loaded == null ? findClass(name) : loaded;
    }
  }
}
