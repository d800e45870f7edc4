package dev.varve;

import static dev.varve.Rig.key;
import static dev.varve.Rig.value;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.api.Keyspace;
import dev.varve.api.TableInfo;
import dev.varve.api.WriteBatch;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class InMemoryTest {
  @Test
  void itCompactsExpiresByItsClockAndCheckpointsToTheDisk(@TempDir Path dir) {
    AtomicReference<Instant> now = new AtomicReference<>(Instant.parse("2030-01-01T00:00:00Z"));
    try (Varve db = Varve.builder().memtableBytes(8 << 10).clock(now::get).openInMemory();
        Varve other = Varve.builder().openInMemory()) {
      Rig.load(db, 1000, 100);
      db.put(key(1), value(1), now.get().plusSeconds(60));
      db.compute(key(3), old -> value(3), Duration.ofDays(1));
      assertThat(db.ceiling(key(1)).expiresAt()).contains(Instant.parse("2030-01-01T00:01:00Z"));
      now.set(now.get().plus(Duration.ofDays(1)));
      db.compact();
      db.verify();
      assertThat(db.tables().stream().mapToLong(TableInfo::keys).sum()).isEqualTo(1000);
      assertThat(Rig.entries(other)).isEmpty();
      db.checkpoint(dir);
    }
    assertThat(Path.of("memory")).doesNotExist();
    try (Varve copy = Varve.open(dir)) {
      assertThat(Rig.entries(copy)).hasSize(1000);
    }
  }

  @Test
  void aBatchSaysWhichConditionFailed() {
    try (Varve db = Varve.builder().openInMemory()) {
      Keyspace emails = db.keyspace("emails");
      emails.put(key(1), key(1));
      WriteBatch batch =
          new WriteBatch().ifAbsent(key(1)).ifAbsent(emails, key(1)).put(key(2), key(2));
      assertThat(db.tryWrite(batch).orElseThrow())
          .hasToString("\"key10000001\" in \"emails\" is absent");
      emails.delete(key(1));
      assertThat(db.tryWrite(batch)).isEmpty();
      assertThat(db.findKeyspace("emails")).contains(emails);
      assertThat(db.findKeyspace("mail")).isEmpty();
      assertThat(db.keyspaces()).containsExactly("emails");
    }
  }
}
