package dev.varve.bench.peers;

import dev.varve.bench.data.Dataset;
import dev.varve.bench.data.Mix;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLong;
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
