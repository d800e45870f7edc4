package dev.varve.error;

import java.nio.file.Path;

/** The store is already open, in this process or in another. */
public final class StoreLockedException extends VarveException {
  private static final long serialVersionUID = 1;

  /** {@code lockFile} is held by {@code holder}. */
  public StoreLockedException(Path lockFile, String holder) {
    super(
        lockFile
            + " is locked: the store is already open in "
            + holder
            + "; close it there, or open it read-only");
  }
}
