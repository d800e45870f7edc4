package dev.varve;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.api.KeyRange;
import dev.varve.api.StoreAccess;
import dev.varve.api.WriteBatch;
import dev.varve.base.Deadlines;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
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
    String name = anyKeyspace();
    byte[] key = keys.get();
    byte[] value = values.get();
    int choice = random.nextInt(100);
    if (choice < 35) {
      return model.randomWrite(random, keys, values);
    } else if (choice < 55) {
      model.set(name, key, value, Deadlines.NEVER);
      return db -> in(db, name).put(key, value);
    } else if (choice < 67) {
      Duration life = anyLife();
      model.set(name, key, value, model.now() + life.toMillis());
      return db -> in(db, name).put(key, value, life);
    } else if (choice < 72) {
      KeyRange range = deleteAnyRange(name);
      return db -> in(db, name).deleteRange(range);
    } else if (choice < 78) {
      byte[] expected = random.nextBoolean() ? model.get(name, key) : null;
      boolean holds = Arrays.equals(expected, model.get(name, key));
      if (holds) {
        model.set(name, key, value, Deadlines.NEVER);
      }
      return db -> assertThat(in(db, name).compareAndSet(key, expected, value)).isEqualTo(holds);
    } else if (choice < 83) {
      StoreAccess.Remapping function =
          old ->
              old == null ? value : old.length % 3 == 0 ? null : Arrays.copyOf(old, old.length + 1);
      model.set(name, key, function.apply(model.get(name, key)), model.deadline(name, key));
      return db -> in(db, name).compute(key, function);
    }
    return choice < 96 ? batch() : createOrDrop("space " + random.nextInt(3), choice < 99);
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
