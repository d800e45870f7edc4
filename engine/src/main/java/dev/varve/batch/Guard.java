package dev.varve.batch;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** What must hold at the moment of commit for a batch to be written. It is not logged. */
public record Guard(List<KeyspaceId> keyspaces, List<Expectation> expectations) {
  public static final Guard NONE = new Guard(List.of(), List.of());
  public static final long ANY_DEADLINE = -1;

  /** That a key has this value, or is absent if the value is null. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  public record Expectation(
      KeyspaceId keyspace, byte[] key, byte @Nullable [] value, long deadline) {}
}
