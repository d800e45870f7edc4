package dev.varve.write;

import dev.varve.read.KeyspaceData;
import java.util.List;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * What must hold at the moment of commit for a batch to be written. It is checked under the write
 * lock, runs no user code, and is not logged.
 *
 * @param keyspaces none of these may have been dropped
 * @param reads what the writer has read and relies on, if anything
 */
public record Preconditions(List<KeyspaceData> keyspaces, @Nullable Reads reads) {
  public static final Preconditions NONE = new Preconditions(List.of(), null);

  /** The conditions of a batch, or the reads of a transaction. */
  public interface Reads {
    /** Keys expire by the time of the commit. */
    boolean stillHold(LongSupplier commitTime);

    /** Whether an encoded batch may change what was read. */
    boolean areAffectedBy(byte[] batch);
  }

  /** Throws if a keyspace has been dropped. */
  public boolean hold(LongSupplier commitTime) {
    for (int i = 0; i < keyspaces.size(); i++) {
      keyspaces.get(i).checkNotDropped();
    }
    return reads == null || reads.stillHold(commitTime);
  }
}
