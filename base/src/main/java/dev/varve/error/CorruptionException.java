package dev.varve.error;

import java.nio.file.Path;

/** A file of the store is damaged or missing. The operation changed nothing. */
public final class CorruptionException extends VarveException {
  private static final long serialVersionUID = 1;

  private final String file;
  private final long offset;
  private final String problem;

  /** Damage in the part of {@code file} that starts at {@code offset}. */
  public CorruptionException(Path file, long offset, String problem) {
    super(file + " is damaged at offset " + offset + ": " + problem);
    this.file = file.toString();
    this.offset = offset;
    this.problem = problem;
  }

  /** A file that the store needs is not there. */
  public CorruptionException(Path file, String whyNeeded) {
    super(file + " is missing: " + whyNeeded);
    this.file = file.toString();
    this.offset = 0;
    this.problem = "it is missing";
  }

  /** The damaged or missing file. */
  public Path file() {
    return Path.of(file);
  }

  /** Where the damaged part starts, in bytes from the start of the file; 0 for a missing file. */
  public long offset() {
    return offset;
  }

  /** What is wrong there, without the file and the offset. */
  public String problem() {
    return problem;
  }
}
