package dev.varve;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.api.KeyRange;
import dev.varve.api.Scan;
import dev.varve.api.Transaction;
import dev.varve.api.WriteBatch;
import dev.varve.error.ConflictException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** One commit has one time. The clock here moves on whenever it is read. */
class CommitTimeTest {
  private static final byte[] A = Rig.key(1);
  private static final byte[] B = Rig.key(2);
  private static final byte[] C = Rig.key(3);
  private static final Duration LIFE = Duration.ofDays(1);

  private final AtomicLong now = new AtomicLong(1_000_000);
  private final Varve db =
      Varve.builder().clock(() -> Instant.ofEpochMilli(now.incrementAndGet())).openInMemory();

  @AfterEach
  void close() {
    db.close();
  }

  @Test
  void allLifetimesOfABatchEndTogether() {
    db.write(new WriteBatch().put(A, A, LIFE).add(B, 1, LIFE).append(C, C, LIFE));
    assertThat(db.expiresAt(A)).isPresent().isEqualTo(db.expiresAt(B)).isEqualTo(db.expiresAt(C));
  }

  @Test
  void allLifetimesOfATransactionStartAtItsCommit() {
    db.transact(
        tx -> {
          tx.put(A, A, LIFE);
          tx.append(A, B);
          tx.add(B, 1, LIFE);
          tx.putIfAbsent(C, C, LIFE);
          tx.compute(C, old -> A);
          return now.addAndGet(2 * LIFE.toMillis());
        });
    assertThat(db.get(A)).startsWith(A).endsWith(B);
    assertThat(db.get(C)).isEqualTo(A);
    assertThat(db.expiresAt(A)).isPresent().isEqualTo(db.expiresAt(B)).isEqualTo(db.expiresAt(C));
  }

  @Test
  void aFixedDeadlineStaysFixedThoughALifetimeWouldEndAtTheSameTime() {
    AtomicLong time = new AtomicLong(1_000_000);
    Instant fixed = Instant.ofEpochMilli(time.get()).plus(LIFE);
    try (Varve store =
        Varve.builder().clock(() -> Instant.ofEpochMilli(time.get())).openInMemory()) {
      store.put(C, new byte[8], fixed);
      try (Transaction tx = store.begin()) {
        tx.put(A, A, fixed);
        tx.put(B, B, LIFE);
        tx.add(C, 1);
        List.of(A, B, C).forEach(key -> tx.compute(key, old -> A));
        time.addAndGet(3);
        tx.commit();
      }
      assertThat(store.expiresAt(A)).contains(fixed).isEqualTo(store.expiresAt(C));
      assertThat(store.expiresAt(B)).contains(fixed.plusMillis(3));
    }
  }

  @Test
  void aTransactionCanOutlastALifetimeThatItGaveAndRead() {
    try (Transaction tx = db.begin()) {
      tx.add(A, 1, LIFE);
      assertThat(tx.get(A)).isNotNull();
      try (Scan all = tx.scan(KeyRange.all())) {
        assertThat(all.iterator().next().key()).isEqualTo(A);
      }
      now.addAndGet(2 * LIFE.toMillis());
      tx.commit();
    }
    assertThat(db.get(A)).isNotNull();
  }

  @Test
  void aStoredValueThatExpiresUnderATransactionsOwnAddIsAConflict() {
    // A clock of its own: the other store's background work reads the shared one, and so moves it.
    AtomicLong time = new AtomicLong(1_000_000);
    Instant start = Instant.ofEpochMilli(time.get());
    try (Varve store =
        Varve.builder().clock(() -> Instant.ofEpochMilli(time.get())).openInMemory()) {
      store.add(A, 1, LIFE);
      try (Transaction tx = store.begin()) {
        tx.add(A, 1, LIFE);
        assertThat(tx.expiresAt(A)).contains(start.plus(LIFE));
        time.addAndGet(2 * LIFE.toMillis());
        assertThatThrownBy(tx::commit).isInstanceOf(ConflictException.class);
      }
    }
  }

  @Test
  void aDeadlineThatATransactionKeepsStaysWhereItWas() {
    Instant deadline = Instant.ofEpochMilli(now.get()).plus(LIFE);
    db.put(A, A, deadline);
    db.transact(
        tx -> {
          tx.put(B, B, LIFE);
          return tx.compute(A, old -> B);
        });
    assertThat(db.expiresAt(A)).contains(deadline);
  }

  @Test
  void aKeyDoesNotExpireBetweenAConditionAndItsAppend() {
    int applied = 0;
    for (int left = 1; left < 20; left++) {
      db.put(A, A, Instant.ofEpochMilli(now.get() + left));
      applied += db.write(new WriteBatch().ifEquals(A, A).append(A, B)) ? 1 : 0;
      now.addAndGet(100);
      assertThat(db.get(A)).isNull();
    }
    assertThat(applied).isBetween(1, 18);
  }
}
