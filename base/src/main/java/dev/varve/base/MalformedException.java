package dev.varve.base;

import dev.varve.error.CorruptionException;
import dev.varve.error.UnsupportedFormatException;
import dev.varve.error.VarveException;
import java.nio.file.Path;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Bytes fail their checksum, or make no sense. A decoder throws this, and the caller that knows
 * where the bytes came from turns it into a public exception with {@link #at}.
 */
public final class MalformedException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final String problem;

  /** Set if the bytes are intact, and this program cannot read them. */
  private final transient @Nullable Function<Path, UnsupportedFormatException> unsupported;

  public MalformedException(String problem) {
    this(problem, null);
  }

  private MalformedException(
      String problem, @Nullable Function<Path, UnsupportedFormatException> unsupported) {
    super(problem);
    this.problem = problem;
    this.unsupported = unsupported;
  }

  static MalformedException unknownField(int tag) {
    String field = "a field with the tag " + tag;
    return new MalformedException(field, file -> new UnsupportedFormatException(file, field));
  }

  /** {@code need} continues a sentence that starts with the file's name. */
  public static MalformedException missingLibrary(String need) {
    return new MalformedException(need, file -> new UnsupportedFormatException(file + " " + need));
  }

  public static void check(boolean condition, String problem) {
    if (!condition) {
      throw new MalformedException(problem);
    }
  }

  public VarveException at(Path file, long offset) {
    return unsupported != null
        ? unsupported.apply(file)
        : new CorruptionException(file, offset, problem);
  }
}
