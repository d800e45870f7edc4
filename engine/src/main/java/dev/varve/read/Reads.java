package dev.varve.read;

import dev.varve.api.Explanation;
import dev.varve.api.KeyRange;
import dev.varve.api.Scan;
import dev.varve.api.Step;
import dev.varve.api.StoreReader;
import dev.varve.base.Deadlines;
import dev.varve.base.Direction;
import dev.varve.batch.KeyspaceId;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One way of looking at the store: a keyspace, now or at a snapshot, and filters on or off. */
public class Reads implements StoreReader {
  private final ReadPath path;
  private final KeyspaceId keyspace;
  private final @Nullable SnapshotHold snapshot;
  private final boolean useFilters;

  /** Reads the latest state. */
  public Reads(ReadPath path, KeyspaceId keyspace) {
    this(path, keyspace, null, true);
  }

  Reads(ReadPath path, KeyspaceId keyspace, @Nullable SnapshotHold snapshot, boolean useFilters) {
    this.path = path;
    this.keyspace = keyspace;
    this.snapshot = snapshot;
    this.useFilters = useFilters;
  }

  @Override
  public final byte @Nullable [] get(byte[] key) {
    return path.get(keyspace, key, snapshot, useFilters, null);
  }

  @Override
  public final Optional<Instant> expiresAt(byte[] key) {
    Trace trace = new Trace(null);
    path.get(keyspace, key, snapshot, useFilters, trace);
    return trace.deadline == Deadlines.NEVER
        ? Optional.empty()
        : Optional.of(Instant.ofEpochMilli(trace.deadline));
  }

  @Override
  public final Explanation explain(byte[] key) {
    List<Step> steps = new ArrayList<>();
    byte[] value = path.get(keyspace, key, snapshot, useFilters, new Trace(steps));
    return new Explanation(key.clone(), value, List.copyOf(steps));
  }

  @Override
  public final Scan scan(KeyRange range) {
    return path.scan(keyspace, range, Direction.FORWARD, snapshot);
  }

  @Override
  public final Scan scanReverse(KeyRange range) {
    return path.scan(keyspace, range, Direction.BACKWARD, snapshot);
  }

  @Override
  public final StoreReader withoutFilters() {
    return new Reads(path, keyspace, snapshot, false);
  }
}
