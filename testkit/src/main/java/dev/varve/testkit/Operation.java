package dev.varve.testkit;

import java.nio.file.Path;

/** One call at the file seam that can fail. */
public record Operation(Type type, Path path) {
  /** The calls. */
  public enum Type {
    CREATE,
    APPEND,
    OVERWRITE,
    SYNC,
    CLOSE,
    OPEN,
    READ,
    LIST,
    CREATE_DIRECTORY,
    RENAME,
    DELETE,
    SYNC_DIRECTORY,
    LOCK
  }

  /** What becomes of a call. */
  public enum Fate {
    SUCCEED,
    /** Fails and does nothing. A sync leaves its data in doubt for good, as on Linux. */
    IO_ERROR,
    /** Fails; an append has written half of its bytes. */
    NO_SPACE,
    /** Takes effect, and fails all the same. */
    LATE_ERROR,
    /** Does nothing, because the heap is full at that moment. */
    OUT_OF_MEMORY,
    /** Reports success and does nothing: an engine that forgot the call. */
    SKIP
  }

  public boolean isSync() {
    return type == Type.SYNC || type == Type.SYNC_DIRECTORY;
  }

  /** Whether a crash just after it can leave something that a crash just before it cannot. */
  public boolean changesDisk() {
    return switch (type) {
      case CLOSE, OPEN, READ, LIST -> false;
      default -> true;
    };
  }
}
