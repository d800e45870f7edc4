package dev.varve.base;

import static java.util.Objects.requireNonNull;

import dev.varve.util.Bytes;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/**
 * When an {@link ValueType#EXPIRING_PUT} ends: milliseconds since 1970, in the first bytes of its
 * stored value.
 */
public final class Deadlines {
  public static final int BYTES = Long.BYTES;
  public static final long NEVER = Long.MAX_VALUE;

  private Deadlines() {}

  public static long of(InternalCursor entry) {
    ValueType type = Trailer.type(entry.trailer());
    // Calling value() may read a large value from the disk, so check the type first.
    return type.deadlineBytes() > 0 ? of(type, entry.value(), entry.valueFrom()) : NEVER;
  }

  /** The deadline of the stored value that starts at {@code from}. */
  public static long of(ValueType type, byte[] bytes, int from) {
    return type.deadlineBytes() > 0 ? Bytes.getLong(bytes, from) : NEVER;
  }

  /**
   * The deadline that lies this long after now. If that would overflow, the result is the last
   * deadline before {@link #NEVER}.
   */
  public static long after(long nowMillis, long lifeMillis) {
    return lifeMillis >= NEVER - 1 - nowMillis ? NEVER - 1 : nowMillis + lifeMillis;
  }

  /** A lifetime in milliseconds, rounded up. It must be positive. */
  public static long millisOf(Duration lifetime) {
    if (requireNonNull(lifetime, "lifetime").isNegative() || lifetime.isZero()) {
      throw new IllegalArgumentException("a lifetime must be positive, not " + lifetime);
    }
    return lifetime.toSeconds() >= NEVER / 2000 ? NEVER : lifetime.plusNanos(999_999).toMillis();
  }

  /** An instant as a deadline, to the millisecond. Any time before 1970 is simply past. */
  public static long at(Instant deadline) {
    long seconds = requireNonNull(deadline, "deadline").getEpochSecond();
    return seconds < 0 ? 0 : seconds >= NEVER / 1000 ? NEVER - 1 : deadline.toEpochMilli();
  }

  public static Optional<Instant> toInstant(long deadline) {
    return deadline == NEVER ? Optional.empty() : Optional.of(Instant.ofEpochMilli(deadline));
  }
}
