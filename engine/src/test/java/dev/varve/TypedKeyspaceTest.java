package dev.varve;

import static dev.varve.testkit.Samples.utf8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.api.Codecs;
import dev.varve.api.Keyspace;
import dev.varve.api.Snapshot;
import dev.varve.api.Tuple;
import dev.varve.api.TupleCodec;
import dev.varve.api.TypedKeyspace;
import dev.varve.api.WriteBatch;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

class TypedKeyspaceTest {
  private static final TupleCodec VISITS = Codecs.tuple(Codecs.STRING, Codecs.LONG, Codecs.STRING);

  @Property(tries = 300, seed = "1")
  void tuplesSortByTheirPartsAndEachPrefixIsARange(@ForAll long seed) {
    Random random = new Random(seed);
    Supplier<byte[]> part =
        () -> {
          byte[] bytes = new byte[random.nextInt(3)];
          IntStream.range(0, bytes.length).forEach(i -> bytes[i] = (byte) (random.nextInt(3) - 1));
          return bytes;
        };
    TupleCodec codec = Codecs.tuple(Codecs.BYTES, Codecs.BYTES, Codecs.BYTES);
    byte[][] one = Stream.generate(part).limit(3).toArray(byte[][]::new);
    byte[][] other =
        Arrays.stream(one)
            .map(same -> random.nextBoolean() ? same : part.get())
            .toArray(byte[][]::new);
    byte[] key = codec.encode(Tuple.of((Object[]) other));
    assertThat(codec.decode(key)).isEqualTo(Tuple.of((Object[]) other));
    assertThat(Integer.signum(Arrays.compareUnsigned(codec.encode(Tuple.of((Object[]) one)), key)))
        .isEqualTo(Integer.signum(Arrays.compare(one, other, Arrays::compareUnsigned)));
    for (int parts = 0; parts <= 3; parts++) {
      assertThat(codec.prefix((Object[]) Arrays.copyOf(one, parts)).contains(key))
          .isEqualTo(Arrays.deepEquals(Arrays.copyOf(one, parts), Arrays.copyOf(other, parts)));
    }
  }

  @Example
  void aTupleThatDoesNotFitIsRefusedByName() {
    assertThatThrownBy(() -> VISITS.prefix("ann", 1))
        .hasMessageContaining("part 1 of (ann, 1) is of the type Integer");
    assertThatThrownBy(() -> VISITS.encode(Tuple.of("ann")))
        .hasMessageContaining("the codec has 3");
    assertThatThrownBy(() -> VISITS.decode(new byte[] {'a', 0, 0}))
        .hasMessageContaining("not an encoded tuple");
  }

  @Example
  void theSameKeyspaceWorksInBatchesTransactionsAndSnapshots() {
    try (Varve db = Varve.builder().clock(InstantSource.fixed(Instant.EPOCH)).openInMemory()) {
      TypedKeyspace<Tuple, Long> visits = db.keyspace("visits").typed(VISITS, Codecs.LONG);
      WriteBatch batch = new WriteBatch();
      visits
          .in(batch)
          .put(Tuple.of("ann", 1L, "/"), 1L)
          .add(Tuple.of("ann", 2L, "/"), 2, Duration.ofHours(1))
          .put(Tuple.of("anna", 1L, "/"), 4L);
      db.write(batch);
      try (Snapshot before = db.snapshot()) {
        db.transact(tx -> visits.in(tx).compute(Tuple.of("ann", 1L, "/"), old -> old + 10));
        assertThat(visits.scan(VISITS.prefix("ann")).map(Map.Entry::getValue))
            .containsExactly(11L, 2L);
        assertThat(
                visits
                    .in(before)
                    .scanReverse(VISITS.between(Tuple.of("ann", 1L), Tuple.of("ann", 3L)))
                    .map(Map.Entry::getValue))
            .containsExactly(2L, 1L);
      }
      assertThat(visits.expiresAt(Tuple.of("ann", 2L, "/"))).contains(Instant.ofEpochSecond(3600));
      assertThat(visits.floor(Tuple.of("ann", 9L, "")).getKey().get(1, Long.class)).isEqualTo(2);

      TypedKeyspace<String, String> own = db.typed(Codecs.STRING, Codecs.STRING);
      db.transact(tx -> own.in(tx).putIfAbsent("k", "8 bytes!"));
      assertThatThrownBy(() -> own.add("k", 1)).hasMessageContaining("Codecs.LONG");
      assertThat(db.get(utf8("k"))).isEqualTo(utf8("8 bytes!"));
    }
  }

  @Example
  void whatDoesNotDecodeIsNamedWithItsKeyspace() {
    try (Varve db = new Rig().open(Varve.builder())) {
      Keyspace jobs = db.keyspace("jobs");
      jobs.put(Codecs.LONG.encode(42L), utf8("text"));
      TypedKeyspace<Long, Long> typed = jobs.typed(Codecs.LONG, Codecs.LONG);
      var map = jobs.asMap(Codecs.LONG, Codecs.LONG);
      for (ThrowingCallable read :
          List.<ThrowingCallable>of(
              () -> typed.get(42L),
              () -> typed.getAll(List.of(1L, 42L)),
              () -> typed.floor(50L),
              () -> typed.compute(42L, old -> old),
              () -> map.get(42L),
              () -> map.put(42L, 1L),
              () -> map.merge(42L, 1L, Long::sum),
              () -> map.values().iterator().next(),
              map::pollFirstEntry)) {
        assertThatThrownBy(read)
            .isInstanceOf(IllegalArgumentException.class)
            .hasMessageContainingAll("the key \"42\" in the keyspace \"jobs\"", "not a long");
      }
      assertThatThrownBy(jobs.asMap(Codecs.INTEGER, Codecs.STRING)::firstKey)
          .hasMessageContainingAll("in the keyspace \"jobs\"", "not an int");
    }
  }
}
