package dev.varve.cli.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Function;

/** Writes a file that replaces no other, and that has its name only once it is whole. */
public final class NewFile {
  private NewFile() {}

  public static <T> T write(Path file, Function<PrintWriter, T> contents) {
    UserError.check(!Files.exists(file), file + " exists; remove it first, or choose another name");
    Path partial = Path.of(file + "." + ProcessHandle.current().pid() + ".tmp");
    partial.toFile().deleteOnExit();
    try {
      T result;
      try (FileOutputStream stream = new FileOutputStream(partial.toFile())) {
        PrintWriter out = new PrintWriter(stream, false, UTF_8);
        result = contents.apply(out);
        UserError.check(!out.checkError(), "cannot write " + file);
        stream.getFD().sync();
      }
      Files.move(partial, file);
      return result;
    } catch (IOException e) {
      throw new UserError("cannot write " + file + ": " + e.getMessage());
    } finally {
      partial.toFile().delete();
    }
  }
}
