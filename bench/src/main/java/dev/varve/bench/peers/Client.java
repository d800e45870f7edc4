package dev.varve.bench.peers;

import dev.varve.bench.data.Dataset;
import dev.varve.bench.data.Mix;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/** One thread's requests. Each makes its key in a reused array, and checks its answer. */
@State(Scope.Thread)
public class Client {
  private static final AtomicLong SEEDS = new AtomicLong();

  private long position = SEEDS.incrementAndGet() << 40;
  private byte[] key = {};
  private byte[] value = {};
  private int expected;
  private final List<byte[]> keys = new ArrayList<>();

  public Client() {}

  /** Uniform from 0 up to {@code count}. */
  int any(int count) {
    return (int) (((Mix.of(position++) >>> 32) * count) >>> 32);
  }

  /** Rank r comes up in proportion to 1/r, as in Zipf's law, and hot entries lie far apart. */
  int skewed(int count) {
    int rank = (int) Math.pow(count + 1.0, any(1 << 30) / (double) (1 << 30)) - 1;
    return Mix.shuffled(Math.min(rank, count - 1), count);
  }

  private byte[] blankKey(Dataset data) {
    if (key.length == 0) {
      key = data.shape().blank();
      value = new byte[data.valueBytes()];
    }
    return key;
  }

  byte[] key(Dataset data, int entry) {
    return data.key(entry, blankKey(data));
  }

  byte[] value(Dataset data, int entry) {
    blankKey(data);
    return Dataset.value(entry, value);
  }

  void put(Engine.Batch batch, Dataset data, int entry) {
    batch.put(key(data, entry), Dataset.value(entry, value));
  }

  /** Gets this many random entries in one call. */
  void getAny(Subject store, int count) {
    while (keys.size() < count) {
      keys.add(store.data.shape().blank());
    }
    int[] entries = new int[count];
    for (int i = 0; i < count; i++) {
      entries[i] = any(store.data.entries());
      store.data.key(entries[i], keys.get(i));
    }
    List<byte @Nullable []> values = store.lsm().getAll(keys);
    for (int i = 0; i < count; i++) {
      store.data.checked(entries[i], values.get(i));
    }
  }

  void seek(Subject store, int entry) {
    expected = entry;
    store.engine.seek(
        key(store.data, entry),
        (foundKey, foundValue) -> store.data.checked(expected++, foundValue));
    if (expected == entry) {
      throw new IllegalStateException("a seek found nothing");
    }
  }

  void put(Subject store, int entry) {
    store.engine.put(store.data.key(entry, blankKey(store.data)), Dataset.value(entry, value));
  }

  byte[] get(Subject store, int entry) {
    return store.data.checked(entry, store.engine.get(store.data.key(entry, blankKey(store.data))));
  }

  void getAbsent(Subject store, int entry) {
    Dataset.checkAbsent(store.engine.get(store.data.absentKey(entry, blankKey(store.data))));
  }

  void scan(Subject store, int first, int count) {
    Dataset data = store.data;
    expected = first;
    store.engine.scan(
        data.key(first, blankKey(data)),
        count,
        (foundKey, foundValue) -> {
          data.checked(expected++, foundValue);
          if (expected == first + count && !Arrays.equals(foundKey, data.key(expected - 1, key))) {
            throw new IllegalStateException("a scan ended on a wrong key");
          }
        });
    if (expected != first + count) {
      throw new IllegalStateException("a scan ended after " + (expected - first) + " entries");
    }
  }
}
