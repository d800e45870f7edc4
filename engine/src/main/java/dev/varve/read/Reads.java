package dev.varve.read;

import dev.varve.api.Explanation;
import dev.varve.api.KeyRange;
import dev.varve.api.Scan;
import dev.varve.api.Step;
import dev.varve.api.StoreReader;
import dev.varve.base.Direction;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** One way of looking at the store: a keyspace, a point in time, and filters on or off. */
class Reads implements StoreReader {
  private final ReadPath path;
  private final int keyspace;
  private final LongSupplier sequence;
  private final boolean useFilters;

  Reads(ReadPath path, int keyspace, LongSupplier sequence, boolean useFilters) {
    this.path = path;
    this.keyspace = keyspace;
    this.sequence = sequence;
    this.useFilters = useFilters;
  }

  @Override
  public final byte @Nullable [] get(byte[] key) {
    return path.get(keyspace, key, sequence, useFilters, null);
  }

  @Override
  public final Explanation explain(byte[] key) {
    List<Step> steps = new ArrayList<>();
    byte[] value = path.get(keyspace, key, sequence, useFilters, steps);
    return new Explanation(key.clone(), value, List.copyOf(steps));
  }

  @Override
  public final Scan scan(KeyRange range) {
    return path.scan(keyspace, range, Direction.FORWARD, sequence);
  }

  @Override
  public final Scan scanReverse(KeyRange range) {
    return path.scan(keyspace, range, Direction.BACKWARD, sequence);
  }

  @Override
  public final StoreReader withoutFilters() {
    return new Reads(path, keyspace, sequence, false);
  }
}
