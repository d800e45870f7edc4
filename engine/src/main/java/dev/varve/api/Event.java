package dev.varve.api;

import java.time.Duration;

/** Something that a store did in the background, for {@link dev.varve.VarveBuilder#listener}. */
public sealed interface Event {
  /**
   * A memtable became a table.
   *
   * @param entries the versions in the memtable
   * @param bytesWritten the table's size
   * @param time how long it took
   */
  record Flushed(long entries, long bytesWritten, Duration time) implements Event {}

  /**
   * Tables were merged, moved or dropped.
   *
   * @param tables how many went in
   * @param bytesBefore their size
   * @param bytesWritten the size of the new tables; 0 if none was written
   * @param time how long it took
   */
  record Compacted(int tables, long bytesBefore, long bytesWritten, Duration time)
      implements Event {}

  /** Writers have had to stop until flush or compaction catches up. */
  record Stalled() implements Event {}

  /**
   * Stopped writers have been let go.
   *
   * @param time how long they waited
   */
  record Resumed(Duration time) implements Event {}

  /**
   * The store takes no more writes until it is reopened.
   *
   * @param cause why
   */
  record Failed(Throwable cause) implements Event {}
}
