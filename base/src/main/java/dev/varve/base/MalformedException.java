package dev.varve.base;

import dev.varve.error.CorruptionException;
import java.nio.file.Path;

/**
 * Bytes fail their checksum, or make no sense. A decoder throws this, and the caller that knows
 * where the bytes came from turns it into a {@link CorruptionException}.
 */
public final class MalformedException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final String problem;

  public MalformedException(String problem) {
    super(problem);
    this.problem = problem;
  }

  public static void check(boolean condition, String problem) {
    if (!condition) {
      throw new MalformedException(problem);
    }
  }

  public CorruptionException at(Path file, long offset) {
    return new CorruptionException(file, offset, problem);
  }
}
