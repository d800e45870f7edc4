package dev.varve;

import dev.varve.api.Codecs;
import dev.varve.api.Entry;
import dev.varve.api.WriteBatch;
import dev.varve.base.Deadlines;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** What a store should hold: a sorted map for each keyspace. The store's own has the empty name. */
final class Model {
  @SuppressWarnings("ArrayRecordComponent")
  private record Value(byte[] bytes, long deadline) {}

  private final Map<String, TreeMap<byte[], Value>> spaces = new TreeMap<>();
  private final LongSupplier clock;

  Model() {
    this(() -> 0);
  }

  Model(LongSupplier clock) {
    this.clock = clock;
    create("");
  }

  Model copy() {
    Model copy = new Model(clock);
    spaces.forEach((name, space) -> copy.spaces.put(name, new TreeMap<>(space)));
    return copy;
  }

  List<String> names() {
    return List.copyOf(spaces.keySet());
  }

  void create(String name) {
    spaces.putIfAbsent(name, new TreeMap<>(Arrays::compareUnsigned));
  }

  boolean drop(String name) {
    return spaces.remove(name) != null;
  }

  /** A null value deletes. */
  void set(String name, byte[] key, byte[] value, long deadline) {
    spaces.get(name).compute(key, (same, old) -> value == null ? null : new Value(value, deadline));
  }

  /** A lifetime of 0 is none. */
  void merge(String name, byte[] key, UnaryOperator<byte[]> operand, long lifetimeMillis) {
    byte[] old = get(name, key);
    set(
        name,
        key,
        operand.apply(old),
        old == null && lifetimeMillis > 0 ? now() + lifetimeMillis : deadline(name, key));
  }

  void add(String name, byte[] key, long amount, long lifetimeMillis) {
    merge(
        name,
        key,
        old ->
            old != null && old.length != 8
                ? old
                : Codecs.LONG.encode(amount + (old == null ? 0 : Codecs.LONG.decode(old))),
        lifetimeMillis);
  }

  void append(String name, byte[] key, byte[] suffix, long lifetimeMillis) {
    merge(
        name,
        key,
        old ->
            old == null
                ? suffix
                : ByteBuffer.allocate(old.length + suffix.length).put(old).put(suffix).array(),
        lifetimeMillis);
  }

  void deleteIf(String name, Predicate<byte[]> keys) {
    spaces.get(name).keySet().removeIf(keys);
  }

  long now() {
    return clock.getAsLong();
  }

  private Optional<Value> live(String name, byte[] key) {
    return Optional.ofNullable(spaces.get(name).get(key)).filter(value -> value.deadline > now());
  }

  byte[] get(String name, byte[] key) {
    return live(name, key).map(Value::bytes).orElse(null);
  }

  byte[] get(byte[] key) {
    return get("", key);
  }

  long deadline(String name, byte[] key) {
    return live(name, key).map(Value::deadline).orElse(Deadlines.NEVER);
  }

  List<Entry> entries(String name, Predicate<byte[]> keys) {
    return spaces.get(name).entrySet().stream()
        .filter(entry -> keys.test(entry.getKey()) && entry.getValue().deadline > now())
        .map(
            entry ->
                new Entry(
                    entry.getKey(),
                    entry.getValue().bytes,
                    Deadlines.toInstant(entry.getValue().deadline)))
        .toList();
  }

  List<Entry> entries() {
    return entries("", key -> true);
  }

  Map<String, List<Entry>> everything() {
    return names().stream()
        .collect(Collectors.toMap(name -> name, name -> entries(name, key -> true)));
  }

  /**
   * Puts, deletes or does a batch of both in the store's own keys, and returns the call that does
   * the same.
   */
  Consumer<Varve> randomWrite(Random random, Supplier<byte[]> keys, Supplier<byte[]> values) {
    boolean single = random.nextInt(5) > 0;
    WriteBatch batch = new WriteBatch();
    for (int i = single ? 1 : random.nextInt(10); i > 0; i--) {
      byte[] key = keys.get();
      byte[] value = random.nextInt(3) == 0 ? null : values.get();
      set("", key, value, Deadlines.NEVER);
      if (single) {
        return value == null ? db -> db.delete(key) : db -> db.put(key, value);
      } else if (value == null) {
        batch.delete(key);
      } else {
        batch.put(key, value);
      }
    }
    return db -> db.write(batch);
  }
}
