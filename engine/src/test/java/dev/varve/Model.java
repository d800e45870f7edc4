package dev.varve;

import dev.varve.api.Entry;
import dev.varve.api.WriteBatch;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** What a store should hold: a sorted map. */
final class Model {
  private final TreeMap<byte[], byte[]> map = new TreeMap<>(Arrays::compareUnsigned);

  Model copy() {
    Model copy = new Model();
    copy.map.putAll(map);
    return copy;
  }

  byte[] get(byte[] key) {
    return map.get(key);
  }

  List<Entry> entries(Predicate<byte[]> keys) {
    return map.entrySet().stream()
        .filter(entry -> keys.test(entry.getKey()))
        .map(entry -> new Entry(entry.getKey(), entry.getValue()))
        .toList();
  }

  List<Entry> entries() {
    return entries(key -> true);
  }

  /** Changes the model at random, and returns the call that does the same to a store. */
  Consumer<Varve> randomWrite(Random random, Supplier<byte[]> keys, Supplier<byte[]> values) {
    if (random.nextInt(5) > 0) {
      byte[] key = keys.get();
      if (random.nextInt(3) == 0) {
        map.remove(key);
        return db -> db.delete(key);
      }
      byte[] value = values.get();
      map.put(key, value);
      return db -> db.put(key, value);
    }
    WriteBatch batch = new WriteBatch();
    for (int i = random.nextInt(10); i > 0; i--) {
      byte[] key = keys.get();
      if (random.nextInt(3) == 0) {
        map.remove(key);
        batch.delete(key);
      } else {
        map.put(key, values.get());
        batch.put(key, map.get(key));
      }
    }
    return db -> db.write(batch);
  }
}
