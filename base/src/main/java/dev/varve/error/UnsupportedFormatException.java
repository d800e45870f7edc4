package dev.varve.error;

import java.nio.file.Path;

/** A file is intact, but a newer Varve wrote it, or it needs a library that is not there. */
public final class UnsupportedFormatException extends VarveException {
  private static final long serialVersionUID = 1;

  /** The message names the file, and what it needs. */
  public UnsupportedFormatException(String message) {
    super(message);
  }

  /** {@code file} has format version {@code found}, which is past {@code supported}. */
  public UnsupportedFormatException(Path file, int found, int supported) {
    super(
        "%s has format version %s, and this Varve reads up to version %s: open it with a newer Varve"
            .formatted(file, found, supported));
  }

  /** {@code file} has something that this version does not know and must not ignore. */
  public UnsupportedFormatException(Path file, String unknown) {
    super(
        file + " has " + unknown + ", which this Varve does not know: open it with a newer Varve");
  }
}
