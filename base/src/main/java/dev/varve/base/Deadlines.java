package dev.varve.base;

/**
 * When an {@link ValueType#EXPIRING_PUT} ends: milliseconds since 1970, in the first bytes of its
 * stored value.
 */
public final class Deadlines {
  public static final int BYTES = Long.BYTES;
  public static final long NEVER = Long.MAX_VALUE;

  private Deadlines() {}

  public static long of(Cursor entry) {
    return Trailer.type(entry.trailer()) == ValueType.EXPIRING_PUT
        ? Bytes.getLong(entry.value(), entry.valueFrom())
        : NEVER;
  }

  /**
   * The deadline that lies this long after now. One that is too far off is the last before never.
   */
  public static long after(long nowMillis, long lifeMillis) {
    return lifeMillis >= NEVER - 1 - nowMillis ? NEVER - 1 : nowMillis + lifeMillis;
  }
}
