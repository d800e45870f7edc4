package dev.varve.base;

import dev.varve.util.Bytes;

/**
 * The stored value of an {@link ValueType#ADD} or an {@link ValueType#APPEND}:
 *
 * <pre>time (8) | lifetime (8) | payload</pre>
 *
 * <p>Most operands are written without reading the key (see {@link #MAX_IN_A_ROW}), and {@link
 * ValueSummary#after} works out the effect later. The time is that of its commit, and decides
 * whether the value under it had expired by then. The lifetime, 0 for none, applies only if the
 * operand creates the key. The payload of an add is the amount (8), and that of an append is a
 * <em>piece</em> of the value.
 */
public final class MergeOperand {
  public static final int HEADER_BYTES = 2 * Long.BYTES;

  /** This many operands in a row get a {@link ValueSummary}, so that no read goes further back. */
  public static final int MAX_IN_A_ROW = 16;

  /**
   * An append of this size gets a summary at once, since reading past it costs more than making the
   * summary does.
   */
  public static final int LARGE_BYTES = 16 << 10;

  private MergeOperand() {}

  /** When the operand or summary that starts at {@code from} was written. */
  public static long timeOf(byte[] bytes, int from) {
    return Bytes.getLong(bytes, from);
  }

  public static long lifetimeOf(byte[] bytes, int from) {
    return Bytes.getLong(bytes, from + Long.BYTES);
  }

  public static void setLifetime(byte[] bytes, int from, long lifetimeMillis) {
    Bytes.putLong(bytes, from + Long.BYTES, lifetimeMillis);
  }
}
