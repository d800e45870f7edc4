package dev.varve;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.api.Codecs;
import dev.varve.api.Entry;
import dev.varve.api.Ingestion;
import dev.varve.api.KeyRange;
import dev.varve.api.KeyspaceLoader;
import dev.varve.api.StoreAccess;
import dev.varve.api.Transaction;
import dev.varve.api.WriteBatch;
import dev.varve.base.Deadlines;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Every kind of write. Each changes the model, and returns the one call that does the same to a
 * store.
 */
final class RandomWrites {
  private final Model model;
  private final Random random;
  private final Supplier<byte[]> keys;
  private final Supplier<byte[]> values;
  private final int shortestLifeSeconds;

  /** A few keys get most of the adds, so that those pile up. */
  private final List<byte[]> counters;

  /** True during an ingestion, and after one that has thrown. */
  boolean ingesting;

  RandomWrites(
      Model model,
      Random random,
      Supplier<byte[]> keys,
      Supplier<byte[]> values,
      int shortestLifeSeconds) {
    this.model = model;
    this.random = random;
    this.keys = keys;
    this.values = values;
    this.shortestLifeSeconds = shortestLifeSeconds;
    this.counters = Stream.generate(keys).limit(4).toList();
  }

  private static StoreAccess in(Varve db, String name) {
    return name.isEmpty() ? db : db.keyspace(name);
  }

  private String anyKeyspace() {
    return model.names().get(random.nextInt(model.names().size()));
  }

  private Duration anyLife() {
    return Duration.ofSeconds(shortestLifeSeconds + (long) random.nextInt(20));
  }

  Consumer<Varve> next() {
    int choice = random.nextInt(100);
    if (choice < 25) {
      return model.randomWrite(random, keys, values);
    } else if (choice < 78) {
      String name = anyKeyspace();
      Consumer<StoreAccess> write = single(name);
      return db -> write.accept(in(db, name));
    } else if (choice < 83) {
      return transaction();
    } else if (choice < 85) {
      return ingestion();
    } else if (choice < 88) {
      return chainOfAdds();
    }
    return choice < 97 ? batch() : createOrDrop("space " + random.nextInt(3), choice < 99);
  }

  byte[] anyKey(int countersInTen) {
    return random.nextInt(10) < countersInTen
        ? counters.get(random.nextInt(counters.size()))
        : keys.get();
  }

  private Consumer<StoreAccess> single(String name) {
    int choice = random.nextInt(100);
    byte[] key = anyKey(choice >= 65 ? 8 : 1);
    byte[] value = random.nextInt(8) == 0 ? Codecs.LONG.encode(random.nextLong()) : values.get();
    Duration life = anyLife();
    boolean expires = random.nextBoolean();
    long lifeMillis = expires ? life.toMillis() : 0;
    if (choice < 25) {
      model.set(name, key, value, Deadlines.NEVER);
      return store -> store.put(key, value);
    } else if (choice < 28) {
      model.set(name, key, null, Deadlines.NEVER);
      return store -> store.delete(key);
    } else if (choice < 43) {
      model.set(name, key, value, model.now() + life.toMillis());
      return store -> store.put(key, value, life);
    } else if (choice < 50) {
      KeyRange range = deleteAnyRange(name);
      return store -> store.deleteRange(range);
    } else if (choice < 58) {
      byte[] expected = random.nextBoolean() ? model.get(name, key) : null;
      boolean holds = Arrays.equals(expected, model.get(name, key));
      if (holds) {
        model.set(name, key, value, Deadlines.NEVER);
      }
      return store -> assertThat(store.compareAndSet(key, expected, value)).isEqualTo(holds);
    } else if (choice < 65) {
      StoreAccess.Remapping function =
          old ->
              old == null ? value : old.length % 3 == 0 ? null : Arrays.copyOf(old, old.length + 1);
      model.merge(name, key, function::apply, lifeMillis);
      return expires
          ? store -> store.compute(key, function, life)
          : store -> store.compute(key, function);
    } else if (choice < 93) {
      long amount = random.nextLong();
      model.add(name, key, amount, lifeMillis);
      return expires ? store -> store.add(key, amount, life) : store -> store.add(key, amount);
    }
    byte[] suffix = Rig.randomBytes(random.nextInt(), 4 * random.nextInt(3));
    model.append(name, key, suffix, lifeMillis);
    return expires ? store -> store.append(key, suffix, life) : store -> store.append(key, suffix);
  }

  private Consumer<Varve> chainOfAdds() {
    byte[] key = anyKey(10);
    WriteBatch batch = new WriteBatch();
    for (int i = random.nextInt(24); i > 0; i--) {
      model.add("", key, i, 0);
      batch.add(key, i);
    }
    return db -> db.write(batch);
  }

  /** After each write it must see everything as the model does. One in four is abandoned. */
  private Consumer<Varve> transaction() {
    boolean commits = random.nextInt(4) > 0;
    RandomWrites target =
        commits ? this : new RandomWrites(model.copy(), random, keys, values, shortestLifeSeconds);
    List<BiConsumer<Varve, Transaction>> steps = new ArrayList<>();
    for (int i = random.nextInt(7); i > 0; i--) {
      String name = anyKeyspace();
      Consumer<StoreAccess> write = target.single(name);
      List<Entry> expected = target.model.entries(name, key -> true);
      byte[] key = target.anyKey(5);
      byte[] value = target.model.get(name, key);
      KeyRange prefix = KeyRange.prefix(Arrays.copyOf(key, Math.max(0, key.length - 1)));
      steps.add(
          (db, tx) -> {
            StoreAccess keyspace = name.isEmpty() ? tx : tx.keyspace(db.keyspace(name));
            write.accept(keyspace);
            assertThat(keyspace.get(key)).isEqualTo(value);
            assertThat(Rig.entries(keyspace)).isEqualTo(expected);
            assertThat(Rig.entries(keyspace.scan(prefix)))
                .isEqualTo(
                    expected.stream().filter(entry -> prefix.contains(entry.key())).toList());
            List<Entry> backward =
                new ArrayList<>(Rig.entries(keyspace.scanReverse(KeyRange.all())));
            Collections.reverse(backward);
            assertThat(backward).isEqualTo(expected);
          });
    }
    return db -> {
      try (Transaction tx = db.begin()) {
        steps.forEach(step -> step.accept(db, tx));
        if (commits) {
          tx.commit();
        }
      }
    };
  }

  /** Sorted or not, and sometimes into a keyspace that it creates. */
  private Consumer<Varve> ingestion() {
    String name = random.nextInt(4) == 0 ? "space " + random.nextInt(3) : anyKeyspace();
    model.create(name);
    Stream<byte[]> chosen = Stream.generate(keys).limit(random.nextInt(30));
    List<Entry> entries =
        (random.nextBoolean() ? chosen.sorted(Arrays::compareUnsigned) : chosen)
            .map(key -> new Entry(key, values.get()))
            .toList();
    entries.forEach(entry -> model.set(name, entry.key(), entry.value(), Deadlines.NEVER));
    return db -> {
      ingesting = true;
      try (Ingestion load = db.ingest()) {
        KeyspaceLoader keyspace = name.isEmpty() ? load : load.keyspace(name);
        entries.forEach(entry -> keyspace.put(entry.key(), entry.value()));
        assertThat(load.commit())
            .isEqualTo(
                entries.stream().map(entry -> ByteBuffer.wrap(entry.key())).distinct().count());
      }
      ingesting = false;
    };
  }

  private Consumer<Varve> createOrDrop(String name, boolean create) {
    if (create) {
      model.create(name);
      return db -> db.keyspace(name);
    }
    boolean existed = model.drop(name);
    return db -> assertThat(db.dropKeyspace(name)).isEqualTo(existed);
  }

  /** Mostly narrow, or the store would never grow. */
  private KeyRange anyRange() {
    byte[][] ends =
        Stream.generate(keys)
            .limit(random.nextInt(8) == 0 ? 2 : 12)
            .sorted(Arrays::compareUnsigned)
            .toArray(byte[][]::new);
    int first = random.nextInt(ends.length - 1);
    return random.nextInt(30) == 0
        ? KeyRange.from(ends[first])
        : KeyRange.between(ends[first], ends[first + 1]);
  }

  private KeyRange deleteAnyRange(String name) {
    KeyRange range = anyRange();
    model.deleteIf(name, range::contains);
    return range;
  }

  /** Across keyspaces, with a condition that holds three times in four. */
  private Consumer<Varve> batch() {
    String guarded = anyKeyspace();
    byte[] guard = keys.get();
    byte[] expected = random.nextInt(4) == 0 ? values.get() : model.get(guarded, guard);
    boolean holds = Arrays.equals(expected, model.get(guarded, guard));
    List<BiConsumer<Varve, WriteBatch>> steps = new ArrayList<>();
    steps.add(
        guarded.isEmpty()
            ? expected == null
                ? (db, batch) -> batch.ifAbsent(guard)
                : (db, batch) -> batch.ifEquals(guard, expected)
            : expected == null
                ? (db, batch) -> batch.ifAbsent(db.keyspace(guarded), guard)
                : (db, batch) -> batch.ifEquals(db.keyspace(guarded), guard, expected));
    RandomWrites target =
        holds ? this : new RandomWrites(model.copy(), random, keys, values, shortestLifeSeconds);
    Stream.generate(target::batchStep).limit(random.nextInt(6)).forEach(steps::add);
    return db -> {
      WriteBatch batch = new WriteBatch();
      steps.forEach(step -> step.accept(db, batch));
      assertThat(db.write(batch)).isEqualTo(holds);
    };
  }

  private BiConsumer<Varve, WriteBatch> batchStep() {
    String name = anyKeyspace();
    if (random.nextInt(5) == 0) {
      KeyRange range = deleteAnyRange(name);
      return name.isEmpty()
          ? (db, batch) -> batch.deleteRange(range)
          : (db, batch) -> batch.deleteRange(db.keyspace(name), range);
    }
    byte[] key = keys.get();
    byte[] value = values.get();
    Duration life = anyLife().multipliedBy(random.nextBoolean() ? 1 : 1000);
    model.set(name, key, value, model.now() + life.toMillis());
    return name.isEmpty()
        ? (db, batch) -> batch.put(key, value, life)
        : (db, batch) -> batch.put(db.keyspace(name), key, value, life);
  }
}
