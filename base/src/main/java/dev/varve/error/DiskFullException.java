package dev.varve.error;

import org.jspecify.annotations.Nullable;

/**
 * There is no room on the disk, or none beyond what the store keeps free so that it can still
 * delete. The store is sound: reads go on, and so do writes once there is room again.
 */
public final class DiskFullException extends VarveException {
  private static final long serialVersionUID = 1;

  /** {@code cause} is the operating system's own error, if there was one. */
  public DiskFullException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
