package dev.varve;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.api.Compression;
import dev.varve.api.Cursor;
import dev.varve.api.Durability;
import dev.varve.api.Entry;
import dev.varve.api.FileAccess;
import dev.varve.api.FilterPolicy;
import dev.varve.api.KeyRange;
import dev.varve.api.Prefixes;
import dev.varve.api.Scan;
import dev.varve.api.Snapshot;
import dev.varve.api.StoreReader;
import dev.varve.base.Deadlines;
import dev.varve.testkit.Samples;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Random histories against a sorted map, under tiny memtables and changing settings. */
class ModelTest {
  @Property(tries = 60, seed = "1")
  void agreesWithASortedMapWhateverOrderBackgroundWorkRunsIn(@ForAll long seed) {
    Rig rig = new Rig();
    Random random = new Random(seed);
    Runnable background =
        () -> {
          if (rig.scheduler.readyTasks() > 0) {
            rig.scheduler.step(random.nextInt(rig.scheduler.readyTasks()));
          } else if (random.nextInt(30) == 0) {
            rig.idle(3);
          }
        };
    new History(random, rig::open, background, rig.scheduler::currentTimeMillis)
        .run(Effort.of(400, 2500, 10_000));
    assertThat(rig.disk.openHandles()).isZero();
  }

  @ParameterizedTest
  @EnumSource
  @Tag("slow")
  void agreesWithASortedMapOnRealFilesAndThreads(FileAccess access, @TempDir Path dir) {
    new History(
            new Random(access.name().length()),
            settings -> settings.fileAccess(access).open(dir),
            () -> {},
            null)
        .run(Effort.of(500, 4000, 4000));
  }

  private static final class History {
    private record Past(Snapshot snapshot, Model model, Map<String, StoreReader> keyspaces) {}

    private record Unread(Scan scan, List<Entry> expected) {}

    private final Random random;
    private final Function<VarveBuilder, Varve> opener;
    private final Runnable background;
    private final Model model;
    private final RandomWrites writes;
    private final boolean knowsTime;
    private final List<Past> snapshots = new ArrayList<>();
    private final List<Unread> scans = new ArrayList<>();
    private Varve db;

    /** With no clock to share with the store, nothing is let expire. */
    History(
        Random random,
        Function<VarveBuilder, Varve> opener,
        Runnable background,
        LongSupplier clock) {
      this.knowsTime = clock != null;
      this.model = knowsTime ? new Model(clock) : new Model();
      this.writes =
          new RandomWrites(
              model,
              random,
              () -> Samples.key(random),
              valuesOfOneKind(random),
              knowsTime ? 1 : 100_000);
      this.random = random;
      this.opener = opener;
      this.background = background;
      this.db = open();
    }

    /** Some histories have values that earn a dictionary, and some have many blobs. */
    private static Supplier<byte[]> valuesOfOneKind(Random random) {
      int kind = random.nextInt(6);
      return () ->
          kind == 0
              ? Samples.record(random)
              : kind == 1 && random.nextInt(3) == 0
                  ? Arrays.copyOf(Rig.randomBytes(random.nextInt(), random.nextInt(3000)), 2600)
                  : Samples.value(random);
    }

    private <T> T any(List<T> choices) {
      return choices.get(random.nextInt(choices.size()));
    }

    private FilterPolicy anyFilter() {
      FilterPolicy policy =
          any(
              List.of(
                  FilterPolicy.none(),
                  FilterPolicy.bloom(1),
                  FilterPolicy.bloom(10),
                  FilterPolicy.ribbon(1),
                  FilterPolicy.ribbon(8)));
      List<Prefixes> rules =
          List.of(
              Prefixes.upTo((byte) 0),
              Prefixes.upTo((byte) 'a'),
              Prefixes.upTo((byte) 0xFF),
              Prefixes.ofLength(1),
              Prefixes.ofLength(2),
              Prefixes.ofLength(8),
              Prefixes.ofTupleParts(1),
              Prefixes.ofTupleParts(4));
      if (policy.type() != FilterPolicy.Type.NONE && random.nextInt(4) > 0) {
        policy = random.nextInt(4) > 0 ? policy.withPrefixes(any(rules)) : policy;
        policy = policy.withPrefixes("space " + random.nextInt(3), any(rules));
      }
      return random.nextInt(3) > 0 ? policy.withRanges(random.nextInt(4, 20)) : policy;
    }

    private Varve open() {
      int memtableBytes = any(List.of(256, 1500, 4096, 20_000));
      VarveBuilder settings =
          Varve.builder()
              .memtableBytes(memtableBytes)
              .memoryBudget(any(List.of(4096 + 4 * memtableBytes, 1 << 20)))
              .durability(any(List.of(Durability.values())))
              .compression(any(List.of(Compression.values())))
              .filter(anyFilter());
      return opener.apply(random.nextInt(5) == 0 ? settings.manualCompaction() : settings);
    }

    void run(int steps) {
      for (int i = 0; i < steps; i++) {
        step(random.nextInt(1000));
      }
      assertThat(Rig.everything(db)).isEqualTo(model.everything());
      db.verify();
      db.close();
    }

    private void step(int choice) {
      if (choice < 500) {
        writes.next().accept(db);
      } else if (choice < 750) {
        background.run();
      } else if (choice < 870) {
        String name = any(model.names());
        check(name.isEmpty() ? db : db.keyspace(name), model, name);
      } else if (choice < 950 && !snapshots.isEmpty()) {
        Past past = any(snapshots);
        String name = any(past.model.names());
        check(past.keyspaces.get(name), past.model, name);
      } else if (choice >= 950) {
        rareStep(choice - 950);
      }
    }

    private void rareStep(int choice) {
      if (choice < 10) {
        Snapshot snapshot = db.snapshot();
        snapshots.add(
            new Past(
                snapshot,
                model.copy(),
                model.names().stream()
                    .collect(
                        Collectors.toMap(
                            name -> name,
                            name ->
                                name.isEmpty()
                                    ? snapshot
                                    : snapshot.keyspace(db.keyspace(name))))));
      } else if (choice < 22 && !snapshots.isEmpty()) {
        snapshots.remove(random.nextInt(snapshots.size())).snapshot.close();
      } else if (choice >= 22 && choice < 28) {
        scans.add(new Unread(db.scan(KeyRange.all()), model.entries()));
      } else if (choice >= 28 && choice < 36 && !scans.isEmpty()) {
        Unread old = scans.remove(0);
        assertThat(Rig.entries(old.scan)).isEqualTo(old.expected);
      } else if (choice >= 36 && choice < 46) {
        any(List.<Runnable>of(db::flush, db::sync, db::awaitIdle)).run();
      } else if (choice == 46) {
        db.compact();
      } else if (choice == 47) {
        db.compact(KeyRange.from(Samples.key(random)));
      } else if (choice > 47) {
        db.close();
        snapshots.clear();
        scans.clear();
        db = open();
      }
    }

    private void check(StoreReader reader, Model expected, String name) {
      byte[] key = random.nextInt(4) == 0 ? writes.anyKey(10) : Samples.key(random);
      if (knowsTime) {
        assertThat(reader.expiresAt(key).map(Instant::toEpochMilli).orElse(Deadlines.NEVER))
            .isEqualTo(expected.deadline(name, key));
      }
      assertThat(reader.get(key)).isEqualTo(expected.get(name, key));
      assertThat(reader.withoutFilters().get(key)).isEqualTo(expected.get(name, key));
      assertThat(reader.explain(key).value()).isEqualTo(expected.get(name, key));
      byte[] other = Samples.key(random);
      assertThat(reader.getAll(List.of(other, key)))
          .containsExactly(expected.get(name, other), expected.get(name, key));
      Predicate<byte[]> fromKey = k -> Arrays.compareUnsigned(k, key) >= 0;
      switch (random.nextInt(12)) {
        case 0 -> check(reader, KeyRange.from(key), expected.entries(name, fromKey));
        case 1 -> check(reader, KeyRange.until(key), expected.entries(name, fromKey.negate()));
        case 2, 3 ->
            check(
                reader,
                KeyRange.prefix(key),
                expected.entries(
                    name,
                    k -> Arrays.equals(k, 0, Math.min(k.length, key.length), key, 0, key.length)));
        case 4, 5 -> {
          if (fromKey.test(other)) {
            check(
                reader,
                KeyRange.between(key, other),
                expected.entries(name, fromKey.and(k -> Arrays.compareUnsigned(k, other) < 0)));
          }
        }
        case 6, 7 ->
            checkCursor(
                reader,
                fromKey.test(other)
                    ? KeyRange.between(key, other).includingEnd()
                    : random.nextBoolean() ? KeyRange.prefix(key) : KeyRange.all(),
                expected,
                name);
        default -> {}
      }
    }

    /** Random moves, against an index into the expected entries. */
    private void checkCursor(StoreReader reader, KeyRange range, Model expected, String name) {
      List<Entry> entries = expected.entries(name, range::contains);
      try (Cursor cursor = reader.cursor(range)) {
        for (int moves = 0, at = -1; moves < 25; moves++) {
          byte[] key =
              entries.isEmpty() || random.nextBoolean() ? Samples.key(random) : any(entries).key();
          int found =
              Collections.binarySearch(
                  entries,
                  new Entry(key, key),
                  Comparator.comparing(Entry::key, Arrays::compareUnsigned));
          boolean valid;
          switch (random.nextInt(cursor.isValid() ? 12 : 6)) {
            case 0 -> {
              valid = cursor.seekFirst();
              at = 0;
            }
            case 1 -> {
              valid = cursor.seekLast();
              at = entries.size() - 1;
            }
            case 2, 3 -> {
              valid = cursor.seek(key);
              at = found >= 0 ? found : ~found;
            }
            case 4, 5 -> {
              valid = cursor.seekFloor(key);
              at = found >= 0 ? found : ~found - 1;
            }
            case 6, 7, 8 -> {
              valid = cursor.next();
              at++;
            }
            default -> {
              valid = cursor.previous();
              at--;
            }
          }
          assertThat(valid).isEqualTo(at >= 0 && at < entries.size());
          if (valid && random.nextInt(4) > 0) {
            assertThat(new Entry(cursor.key(), cursor.value())).isEqualTo(entries.get(at));
            if (knowsTime) {
              assertThat(cursor.expiresAt()).isEqualTo(entries.get(at).expiresAt());
            }
          }
        }
      }
    }

    private static void check(StoreReader reader, KeyRange range, List<Entry> expected) {
      assertThat(Rig.entries(reader.scan(range))).as("%s", range).isEqualTo(expected);
      assertThat(reader.explain(range).entries()).isEqualTo(expected.size());
      List<Entry> reversed = new ArrayList<>(expected);
      Collections.reverse(reversed);
      assertThat(Rig.entries(reader.scanReverse(range)))
          .as("reverse %s", range)
          .isEqualTo(reversed);
    }
  }
}
