package dev.varve.task;

import java.time.Duration;
import java.util.function.LongSupplier;

/**
 * The system's clock, guarded against the two ways in which a wrong one does harm.
 *
 * <p>A small step back, as time synchronization makes, would bring back keys that have just
 * expired, so the time stands still until the clock has caught up. A larger step back is a
 * correction, and is followed at once.
 *
 * <p>A jump forward would let compaction remove keys before their time, so {@link #purgeTimeMillis}
 * follows a jump only once it has lasted.
 */
final class WallClock {
  static final long MAX_IGNORED_STEP_MILLIS = 1000;
  static final long JUMP_TRUSTED_AFTER_MILLIS = Duration.ofMinutes(10).toMillis();

  private final LongSupplier wallMillis;
  private final LongSupplier monotonicMillis;
  private volatile long latest;

  /** How far the wall clock is ahead of the monotonic one, leaving out a jump that is still new. */
  private long trustedOffset;

  private long lastAgreement;

  WallClock(LongSupplier wallMillis, LongSupplier monotonicMillis) {
    this.wallMillis = wallMillis;
    this.monotonicMillis = monotonicMillis;
    this.lastAgreement = monotonicMillis.getAsLong();
    this.trustedOffset = wallMillis.getAsLong() - lastAgreement;
  }

  long currentTimeMillis() {
    long now = wallMillis.getAsLong();
    long before = latest;
    if (now <= before && before - now <= MAX_IGNORED_STEP_MILLIS) {
      return before;
    }
    latest = now;
    return now;
  }

  /**
   * It must be called every few seconds, or a jump would seem to have lasted since the call before.
   */
  synchronized long purgeTimeMillis() {
    long monotonic = monotonicMillis.getAsLong();
    long now = wallMillis.getAsLong();
    if (now - monotonic <= trustedOffset + MAX_IGNORED_STEP_MILLIS
        || monotonic - lastAgreement >= JUMP_TRUSTED_AFTER_MILLIS) {
      trustedOffset = now - monotonic;
      lastAgreement = monotonic;
      return now;
    }
    return monotonic + trustedOffset;
  }
}
