package dev.varve.map;

import static java.util.Objects.requireNonNull;

import dev.varve.api.KeyRange;
import dev.varve.base.Keys;
import dev.varve.util.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * The keys that a map view covers, and whether it is ascending or descending.
 *
 * @param low null if there is no lower bound
 * @param high null if there is no upper bound
 */
record Window(@Nullable Bound low, @Nullable Bound high, boolean descending) {
  static final Window ALL = new Window(null, null, false);

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Bound(byte[] key, boolean inclusive) {}

  /** The first key, in ascending order. */
  private byte[] start() {
    return low == null ? Bytes.empty() : low.inclusive ? low.key : Keys.successor(low.key);
  }

  KeyRange range() {
    if (high == null) {
      return KeyRange.from(start());
    }
    byte[] end = high.inclusive ? Keys.successor(high.key) : high.key;
    return KeyRange.between(Keys.compare(start(), end) <= 0 ? start() : end, end);
  }

  boolean contains(byte[] key) {
    return admits(new Bound(key, true));
  }

  /**
   * Whether a view may be narrowed to this bound. One that excludes its key may lie on an open end.
   */
  boolean admits(Bound bound) {
    return isInside(bound, low, 1) && isInside(bound, high, -1);
  }

  private static boolean isInside(Bound bound, @Nullable Bound edge, int inward) {
    int distance = edge == null ? 1 : inward * Keys.compare(bound.key, edge.key);
    return distance > 0 || (distance == 0 && (!bound.inclusive || requireNonNull(edge).inclusive));
  }

  /** The part from the bound on, in the window's own order. */
  Window from(Bound bound) {
    return descending ? below(bound) : above(bound);
  }

  /** The part up to the bound, in the window's own order. */
  Window upTo(Bound bound) {
    return descending ? above(bound) : below(bound);
  }

  private Window above(Bound bound) {
    return isInside(bound, low, 1) ? new Window(bound, high, descending) : this;
  }

  private Window below(Bound bound) {
    return isInside(bound, high, -1) ? new Window(low, bound, descending) : this;
  }

  Window reversed() {
    return new Window(low, high, !descending);
  }
}
