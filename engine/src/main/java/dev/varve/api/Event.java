package dev.varve.api;

import java.time.Duration;
import java.util.List;

/**
 * Something that a store did in the background, for {@link dev.varve.VarveBuilder#listener}. Later
 * versions add figures to these types, so do not implement them.
 */
public sealed interface Event {
  /** A memtable became a table. */
  non-sealed interface Flushed extends Event {
    /** The versions in the memtable. */
    long entries();

    /** The size of the table and its blob file. */
    long bytesWritten();

    /** How long it took. */
    Duration time();

    /** The name of the table; none if nothing of the memtable was still needed. */
    List<String> outputs();

    /** Why it was flushed. */
    FlushReason reason();
  }

  /** Tables were merged, moved or dropped. */
  non-sealed interface Compacted extends Event {
    /** How many went in. */
    int tables();

    /** Their size. */
    long bytesBefore();

    /** The size of the new tables and their blob files; 0 if none was written. */
    long bytesWritten();

    /** How long it took. */
    Duration time();

    /** The names of the tables that went in. */
    List<String> inputs();

    /** The names of those that came out. A table that only moved is in both. */
    List<String> outputs();

    /** Where they are now. */
    int outputLevel();

    /** Why it was chosen. */
    CompactionReason reason();

    /**
     * What the runs that it saves and the space that it frees were expected to be worth, counted in
     * bytes of writing. It is 0 for work that was asked for, or that only prepares for a merge.
     */
    long expectedGainBytes();
  }

  /** Writers have had to stop until flush or compaction catches up. */
  non-sealed interface Stalled extends Event {
    /** What they wait for. */
    StallReason reason();
  }

  /** Stopped writers have been let go. */
  non-sealed interface Resumed extends Event {
    /** How long they waited. */
    Duration time();
  }

  /**
   * The store refuses writes: until it is reopened or, if the cause is a {@link
   * dev.varve.error.DiskFullException}, until {@link Recovered}.
   */
  non-sealed interface Failed extends Event {
    /** Why. */
    Throwable cause();
  }

  /** The disk has room again, and writes go on. */
  non-sealed interface Recovered extends Event {}
}
