package dev.varve.compaction;

/** How much compactions may write beside their inputs. */
public interface Room {
  /** What is left after the reservations. It may do I/O. */
  long availableBytes();

  /** Sets room aside for a compaction that starts. A negative amount gives it back. */
  void reserve(long bytes);
}
