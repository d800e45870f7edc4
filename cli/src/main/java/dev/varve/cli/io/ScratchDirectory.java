package dev.varve.cli.io;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;

/** A temporary directory that is deleted when it is closed, or when the JVM is told to stop. */
public final class ScratchDirectory implements AutoCloseable {
  private static final int MAX_TRIES = 20;

  private final Path path;
  private final Thread hook = new Thread(this::delete);

  public ScratchDirectory() {
    this(Path.of(System.getProperty("java.io.tmpdir")));
  }

  public ScratchDirectory(Path parent) {
    try {
      path = Files.createTempDirectory(parent, "varve-").toAbsolutePath();
    } catch (IOException e) {
      throw new UserError("cannot create a temporary directory in " + parent + ": " + e);
    }
    Runtime.getRuntime().addShutdownHook(hook);
  }

  public Path path() {
    return path;
  }

  @Override
  public void close() {
    delete();
    try {
      Runtime.getRuntime().removeShutdownHook(hook);
    } catch (IllegalStateException e) {
      // The JVM is stopping already.
    }
  }

  /** While the JVM is stopping, another thread may still be adding files. */
  private void delete() {
    for (int tries = 0; tries < MAX_TRIES && Files.exists(path); tries++) {
      deleteTree(path);
    }
  }

  public static void deleteTree(Path root) {
    delete(root.toFile());
  }

  private static void delete(File file) {
    for (File child : Objects.requireNonNullElse(file.listFiles(), new File[0])) {
      delete(child);
    }
    file.delete();
  }
}
