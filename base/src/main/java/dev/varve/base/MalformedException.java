package dev.varve.base;

import dev.varve.error.CorruptionException;
import dev.varve.error.UnsupportedFormatException;
import dev.varve.error.VarveException;
import java.nio.file.Path;

/**
 * Bytes fail their checksum, or make no sense. A decoder throws this, and the caller that knows
 * where the bytes came from turns it into a public exception with {@link #at}.
 */
public final class MalformedException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final String problem;
  private final boolean fromNewerWriter;

  public MalformedException(String problem) {
    this(problem, false);
  }

  private MalformedException(String problem, boolean fromNewerWriter) {
    super(problem);
    this.problem = problem;
    this.fromNewerWriter = fromNewerWriter;
  }

  static MalformedException unknownField(int tag) {
    return new MalformedException("a field with the tag " + tag, true);
  }

  public static void check(boolean condition, String problem) {
    if (!condition) {
      throw new MalformedException(problem);
    }
  }

  public VarveException at(Path file, long offset) {
    return fromNewerWriter
        ? new UnsupportedFormatException(file, problem)
        : new CorruptionException(file, offset, problem);
  }
}
