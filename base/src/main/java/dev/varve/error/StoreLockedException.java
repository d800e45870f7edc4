package dev.varve.error;

import java.nio.file.Path;

/** The store is already open, in this process or in another. */
public final class StoreLockedException extends VarveException {
  private static final long serialVersionUID = 1;

  /** What is locked, and by whom. */
  private final String problem;

  /** {@code lockFile} is held by {@code holder}. */
  public StoreLockedException(Path lockFile, String holder) {
    super(problem(lockFile, holder) + "; close it there, or open it read-only");
    this.problem = problem(lockFile, holder);
  }

  private static String problem(Path lockFile, String holder) {
    return lockFile + " is locked: the store is already open in " + holder;
  }

  /** The message without its advice, for a tool that has other advice to give. */
  public String problem() {
    return problem;
  }
}
