package dev.varve.api;

import java.time.Duration;
import java.util.List;

/** Something that a store did in the background, for {@link dev.varve.VarveBuilder#listener}. */
public sealed interface Event {
  /**
   * A memtable became a table.
   *
   * @param entries the versions in the memtable
   * @param bytesWritten the size of the table and its blob file
   * @param time how long it took
   * @param outputs the name of the table; none if nothing of the memtable was still needed
   * @param reason why
   */
  record Flushed(
      long entries, long bytesWritten, Duration time, List<String> outputs, FlushReason reason)
      implements Event {}

  /**
   * Tables were merged, moved or dropped.
   *
   * @param tables how many went in
   * @param bytesBefore their size
   * @param bytesWritten the size of the new tables and their blob files; 0 if none was written
   * @param time how long it took
   * @param inputs the names of the tables that went in
   * @param outputs the names of those that came out. A table that only moved is in both
   * @param outputLevel where they are now
   * @param reason why it was chosen
   */
  record Compacted(
      int tables,
      long bytesBefore,
      long bytesWritten,
      Duration time,
      List<String> inputs,
      List<String> outputs,
      int outputLevel,
      CompactionReason reason)
      implements Event {}

  /**
   * Writers have had to stop until flush or compaction catches up.
   *
   * @param reason what they wait for
   */
  record Stalled(StallReason reason) implements Event {}

  /**
   * Stopped writers have been let go.
   *
   * @param time how long they waited
   */
  record Resumed(Duration time) implements Event {}

  /**
   * The store refuses writes: until it is reopened or, if the cause is a {@link
   * dev.varve.error.DiskFullException}, until {@link Recovered}.
   *
   * @param cause why
   */
  record Failed(Throwable cause) implements Event {}

  /** The disk has room again, and writes go on. */
  record Recovered() implements Event {}
}
