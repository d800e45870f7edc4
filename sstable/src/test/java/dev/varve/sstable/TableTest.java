package dev.varve.sstable;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.base.Direction;
import dev.varve.base.InternalCursor;
import dev.varve.base.Keys;
import dev.varve.base.Trailer;
import dev.varve.base.ValueType;
import dev.varve.error.CorruptionException;
import dev.varve.sstable.block.BlockReader;
import dev.varve.sstable.cache.PartitionCache;
import dev.varve.sstable.filter.StoredKeyHash;
import dev.varve.testkit.FirstVersion;
import dev.varve.testkit.KeyVersion;
import dev.varve.testkit.ListCursor;
import dev.varve.testkit.Samples;
import dev.varve.testkit.SimulatedDisk;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class TableTest {
  private final FirstVersion context = new FirstVersion();
  private final BlockReader reader = new BlockReader();

  private long find(Table table, byte[] userKey, long sequence) {
    return context.find(userKey, sequence, get -> table.get(get, reader));
  }

  private static List<KeyVersion> numbered(String prefix, int count, int valueBytes) {
    return IntStream.range(0, count)
        .mapToObj(i -> KeyVersion.put(Samples.utf8(prefix + 2 * i), 1, new byte[valueBytes]))
        .toList();
  }

  @Property(seed = "1", tries = 60)
  void findsWhatAListDoesAtAnySequenceNumber(
      @ForAll long seed, @ForAll @IntRange(min = 1, max = 1500) int length) {
    Random random = new Random(seed);
    List<KeyVersion> history = Samples.history(random, length);
    SimulatedDisk disk = Tables.write(history);
    TableVerifier.run(disk.open(Tables.FILE, false), () -> {}, blob -> {});
    Table table = Tables.open(disk, new PartitionCache(1 << 20));
    for (int i = 0; i < 200; i++) {
      byte[] key = Samples.key(random);
      int sequence = random.nextInt(length + 1);
      String hex = KeyVersion.delete(key, 0).keyHex();
      List<KeyVersion> versions = history.stream().filter(v -> v.keyHex().equals(hex)).toList();
      Optional<KeyVersion> visible =
          versions.stream().filter(v -> v.sequence() <= sequence).min(KeyVersion.ORDER);

      long answer = find(table, key, sequence);
      assertThat(answer)
          .isEqualTo(
              visible
                  .map(KeyVersion::trailer)
                  .orElse(versions.isEmpty() ? FirstVersion.ABSENT : FirstVersion.TOO_NEW));
      assertThat(answer >= 0 && Trailer.type(answer) == ValueType.PUT ? context.value() : null)
          .isEqualTo(
              visible.filter(v -> v.kind() == ValueType.PUT).map(KeyVersion::value).orElse(null));
      assertThat(versions.isEmpty() || table.mightContain(StoredKeyHash.of(0, key), reader))
          .isTrue();
    }
  }

  @Test
  void oneKeysVersionsMaySpanManyBlocksAndIndexParts() {
    byte[] key = Samples.utf8("hot");
    Table table =
        Tables.of(
            IntStream.rangeClosed(1, 900)
                .mapToObj(i -> KeyVersion.put(key, i, new byte[1100]))
                .toList());
    assertThat(table.properties().dataIndex().partitions()).isGreaterThan(1);
    assertThat(find(table, key, 1)).isEqualTo(Trailer.of(1, ValueType.PUT));
    assertThat(find(table, key, 0)).isEqualTo(FirstVersion.TOO_NEW);
  }

  @Test
  void everyLookupReadsOneBlockAndBothDirectionsCrossIndexParts() {
    List<KeyVersion> versions = numbered("key", 20_000, 100);
    Table table = Tables.of(versions);
    assertThat(table.properties().dataIndex().partitions()).isGreaterThan(3);
    for (int i = 0; i < 39_998; i++) {
      long expected = i % 2 == 0 ? Trailer.of(1, ValueType.PUT) : FirstVersion.ABSENT;
      assertThat(find(table, Samples.utf8("key" + i), 1)).isEqualTo(expected);
    }
    // "key9999" is past the last key, and needs no block.
    assertThat(reader.blocksRead()).isEqualTo(39_997);
    for (Direction direction : Direction.values()) {
      byte[] bound = {(byte) (direction == Direction.FORWARD ? 0 : 1)};
      assertThat(
              KeyVersion.drain(table.cursor(direction, ReadPattern.once(1, 10_000), reader), bound))
          .isEqualTo(KeyVersion.drain(new ListCursor(versions, direction), bound));
    }
  }

  @Test
  void keysAndBlocksAreCompressed() {
    Table table = Tables.of(numbered("a/long/prefix/that/every/key/has/", 5_000, 100));
    assertThat(table.properties().dataBytes()).isLessThan(5_000 * 25);
  }

  @Test
  void aSmallCacheStaysWithinItsBudgetAndLoadsOnePartForEachMiss() {
    PartitionCache cache = new PartitionCache(20_000);
    SimulatedDisk disk = Tables.write(numbered("key", 40_000, 0));
    Table table = Tables.open(disk, cache);
    AtomicLong reads = new AtomicLong();
    disk.observe(operation -> reads.incrementAndGet());
    for (int i = 0; i < 10_000; i++) {
      assertThat(table.mightContain(StoredKeyHash.of(0, Samples.utf8("key" + 2 * i)), reader))
          .isTrue();
      assertThat(cache.bytes()).isLessThanOrEqualTo(20_000);
    }
    // Five of the filter's 13 parts fit.
    assertThat(cache.loads()).isEqualTo(reads.get()).isBetween(5_800L, 6_500L);
    table.close();
    assertThat(cache.bytes()).isZero();
  }

  @Property(seed = "1", tries = 2000)
  void aBoundaryLiesBetweenItsBlocks(@ForAll long seed) {
    Random random = new Random(seed);
    byte[][] keys = {Samples.key(random), Samples.key(random)};
    Arrays.sort(keys, Keys::compare);
    byte[] boundary = IndexWriter.boundaryBetween(keys[0], keys[1], keys[1].length);
    assertThat(Keys.compare(boundary, keys[0])).isNotNegative();
    assertThat(Integer.signum(Keys.compare(boundary, keys[1])))
        .isEqualTo(Integer.signum(Keys.compare(keys[0], keys[1])));
  }

  @Property(seed = "1", tries = 20)
  void largeValuesComeBackInBothDirectionsThoughTheCollectorTakesTheirBlocks(@ForAll long seed) {
    Random random = new Random(seed);
    List<KeyVersion> versions = new ArrayList<>();
    for (int i = 0; i < 6; i++) {
      byte[] value =
          new byte
              [random.nextBoolean()
                  ? random.nextInt(100)
                  : (64 << 10)
                      - 1
                      + random.nextInt(3)
                      + random.nextInt(2) * random.nextInt(200_000)];
      random.nextBytes(value);
      Arrays.fill(value, 0, random.nextInt(value.length + 1), (byte) 'v');
      versions.add(KeyVersion.put(Samples.utf8("key" + i), 1, value));
    }
    SimulatedDisk disk = Tables.write(versions);
    TableVerifier.run(disk.open(Tables.FILE, false), () -> {}, blob -> {});
    Table table = Tables.open(disk, new PartitionCache(1 << 20));

    for (Direction direction : Direction.values()) {
      byte[] bound = {(byte) (direction == Direction.FORWARD ? 0 : 1)};
      InternalCursor cursor = table.cursor(direction, ReadPattern.scan(1), reader);
      List<KeyVersion> found = new ArrayList<>();
      for (boolean more = cursor.seek(bound); more; more = cursor.next()) {
        if (random.nextInt(8) == 0) {
          System.gc();
        }
        found.add(KeyVersion.at(cursor));
      }
      assertThat(found).isEqualTo(KeyVersion.drain(new ListCursor(versions, direction), bound));
    }
  }

  @Test
  void damageAnywhereInALargeValueIsFound() {
    byte[] value = new byte[100_000];
    new Random(1).nextBytes(value);
    Arrays.fill(value, 0, 70_000, (byte) 'v');
    SimulatedDisk disk = Tables.write(List.of(KeyVersion.put(Samples.utf8("k"), 1, value)));
    byte[] intact = disk.contents(Tables.FILE);
    long end = Tables.open(disk, new PartitionCache(0)).properties().dataIndex().blocksEnd();
    for (int at = 16; at < end; at += at < 700 || at > end - 100 ? 1 : 89) {
      byte[] damaged = intact.clone();
      damaged[at] ^= (byte) (1 << (at % 8));
      disk.overwrite(Tables.FILE, damaged);
      assertThatThrownBy(() -> find(Tables.open(disk, new PartitionCache(0)), Samples.utf8("k"), 1))
          .isInstanceOf(CorruptionException.class);
    }
  }
}
