package dev.varve.write;

import dev.varve.read.KeyspaceData;
import dev.varve.wal.Batch;
import java.util.List;

/**
 * Lets change feeds add their copy of a batch to it, so that the two are committed as one. For the
 * holder of the write lock.
 */
public interface CommitRecorder {
  /** False while the store has no feed. */
  boolean isRecording();

  /** Starts on a group, none of which has been logged yet. */
  Group beginGroup(long commitMillis);

  /** Takes the batches of one group in order. */
  interface Group {
    /** Returns the batch with its copy. The keyspaces are those that it writes to. */
    Batch record(Batch batch, List<KeyspaceData> keyspaces);
  }
}
