package dev.varve;

import static dev.varve.Rig.key;
import static dev.varve.Rig.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.api.Durability;
import dev.varve.api.Snapshot;
import dev.varve.api.Step;
import dev.varve.api.TableInfo;
import dev.varve.api.Verdict;
import dev.varve.api.WriteBatch;
import java.time.Duration;
import java.time.Instant;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ExpiryTest {
  private static final Duration MINUTE = Duration.ofMinutes(1);

  private final Rig rig = new Rig();
  private final Varve db =
      rig.open(Varve.builder().durability(Durability.LOGGED).memtableBytes(128 << 10));

  @Test
  void aKeyIsAbsentFromItsDeadlineOnAndUncoversNothing() {
    db.put(key(1), value(1));
    db.compact();
    db.put(key(1), value(2), MINUTE);
    db.flush();
    Snapshot then = db.snapshot();
    rig.scheduler.advance(MINUTE.minusMillis(1));
    assertThat(db.get(key(1))).isEqualTo(value(2));
    rig.scheduler.advance(Duration.ofMillis(1));
    assertThat(db.explain(key(1)).steps())
        .last()
        .extracting(Step::verdict)
        .isEqualTo(Verdict.EXPIRED);
    assertThat(then.get(key(1))).isNull();
    assertThat(db.expiresAt(key(1))).isEmpty();
    db.awaitIdle();
    assertThat(Rig.entries(db)).isEmpty();
    assertThat(db.putIfAbsent(key(1), value(3), MINUTE)).isTrue();
  }

  @Test
  void aLifetimeStartsAtTheWriteComputeKeepsItAndAPutClearsIt() {
    WriteBatch batch = new WriteBatch().put(key(1), value(1), MINUTE);
    rig.scheduler.advance(Duration.ofHours(1));
    db.write(batch);
    Instant deadline = Instant.ofEpochMilli(rig.scheduler.currentTimeMillis()).plus(MINUTE);
    rig.scheduler.advance(Duration.ofSeconds(10));
    db.compute(key(1), old -> value(2));
    assertThat(db.expiresAt(key(1))).contains(deadline);
    db.put(key(1), value(3));
    assertThat(db.expiresAt(key(1))).isEmpty();

    db.put(key(1), value(4), Duration.ofSeconds(Long.MAX_VALUE));
    assertThat(db.get(key(1))).isEqualTo(value(4));
    assertThatThrownBy(() -> db.put(key(1), value(1), Duration.ZERO))
        .hasMessageContaining("must be positive");
  }

  @ParameterizedTest
  @ValueSource(ints = {500, 10_000})
  void theSpaceComesBackOnAnIdleStore(int keys) {
    IntStream.range(0, keys)
        .forEach(i -> db.put(key(i * 7919 % keys), value(i), Duration.ofSeconds(10 + i % 40)));
    db.put(key(-1), value(1));
    rig.idle(60);
    assertThat(
            Stream.of(".sst", ".log")
                .flatMap(suffix -> rig.files(suffix).stream())
                .mapToInt(file -> rig.disk.contents(file).length)
                .sum())
        .isLessThan(1000);
    assertThat(Rig.entries(db)).hasSize(1);
  }

  @Test
  void longLivedNeighboursDoNotKeepExpiredSpace() {
    IntStream.range(0, 1000)
        .forEach(i -> db.put(key(i), value(i), i % 5 < 2 ? MINUTE : Duration.ofDays(365)));
    rig.idle(65);
    assertThat(db.tables().stream().mapToLong(TableInfo::keys).sum()).isEqualTo(600);
  }
}
