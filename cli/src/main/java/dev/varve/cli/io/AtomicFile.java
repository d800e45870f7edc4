package dev.varve.cli.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.nio.file.CopyOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Function;

/** Writes to a temporary file, syncs it and renames it, so that no partial file is ever seen. */
public final class AtomicFile {
  /** What goes into the file. */
  public interface Contents<T> {
    T writeTo(OutputStream out) throws IOException;
  }

  private AtomicFile() {}

  /** Writes text to a new file, and fails if the file exists. */
  public static <T> T createText(Path file, Function<PrintWriter, T> contents) {
    UserError.check(!Files.exists(file), file + " exists; remove it first, or choose another name");
    return write(
        file,
        stream -> {
          PrintWriter out = new PrintWriter(stream, false, UTF_8);
          T result = contents.apply(out);
          UserError.check(!out.checkError(), "cannot write " + file);
          return result;
        });
  }

  /** The options apply to the final rename. */
  public static <T> T write(Path file, Contents<T> contents, CopyOption... options) {
    Path partial = Path.of(file + "." + ProcessHandle.current().pid() + ".tmp");
    partial.toFile().deleteOnExit();
    try {
      T result;
      try (FileOutputStream stream = new FileOutputStream(partial.toFile())) {
        result = contents.writeTo(stream);
        stream.getFD().sync();
      }
      Files.move(partial, file, options);
      return result;
    } catch (IOException e) {
      throw new UserError("cannot write " + file + ": " + e.getMessage());
    } finally {
      partial.toFile().delete();
    }
  }
}
