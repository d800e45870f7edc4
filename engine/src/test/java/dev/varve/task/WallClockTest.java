package dev.varve.task;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class WallClockTest {
  private static final long DAY = Duration.ofDays(1).toMillis();

  private long elapsed;
  private long error;
  private final WallClock clock = new WallClock(() -> 5 * DAY + elapsed + error, () -> elapsed);

  private void pass(long millis) {
    for (long end = elapsed + millis; elapsed < end; elapsed += 1000) {
      clock.currentTimeMillis();
      clock.purgeTimeMillis();
    }
  }

  @Test
  void aClockThatWasFastForAMomentLeavesNoTraceAndPurgesNothingEarly() {
    error = DAY;
    pass(5000);
    assertThat(clock.currentTimeMillis()).isEqualTo(6 * DAY + elapsed);
    assertThat(clock.purgeTimeMillis()).isEqualTo(5 * DAY + elapsed);

    error = 0;
    assertThat(clock.currentTimeMillis()).isEqualTo(5 * DAY + elapsed);
    assertThat(clock.purgeTimeMillis()).isEqualTo(5 * DAY + elapsed);
  }

  @Test
  void aClockThatWasSlowForAMomentLeavesNoTrace() {
    error = -DAY;
    pass(5000);
    assertThat(clock.purgeTimeMillis()).isEqualTo(clock.currentTimeMillis());

    error = 0;
    assertThat(clock.currentTimeMillis()).isEqualTo(5 * DAY + elapsed);
    pass(WallClock.JUMP_TRUSTED_AFTER_MILLIS);
    assertThat(clock.purgeTimeMillis()).isEqualTo(5 * DAY + elapsed);
  }

  @Test
  void aJumpThatLastsIsTrusted() {
    pass(2 * WallClock.JUMP_TRUSTED_AFTER_MILLIS);
    error = DAY;
    pass(WallClock.JUMP_TRUSTED_AFTER_MILLIS - 2000);
    assertThat(clock.purgeTimeMillis()).isEqualTo(5 * DAY + elapsed);
    pass(2000);
    assertThat(clock.purgeTimeMillis()).isEqualTo(6 * DAY + elapsed);
  }

  @Test
  void aSmallStepBackDoesNotBringBackAMomentThatHasPassed() {
    long before = clock.currentTimeMillis();
    error = -300;
    assertThat(clock.currentTimeMillis()).isEqualTo(before);
    elapsed += 400;
    assertThat(clock.currentTimeMillis()).isEqualTo(before + 100);
  }
}
