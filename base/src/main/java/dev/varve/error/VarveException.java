package dev.varve.error;

import org.jspecify.annotations.Nullable;

/** An operation on a store failed. The message names the file and the cause. */
public class VarveException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** A failure that has no underlying exception. */
  public VarveException(String message) {
    super(message);
  }

  /** A failure caused by another, usually an {@link java.io.IOException}. */
  public VarveException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
