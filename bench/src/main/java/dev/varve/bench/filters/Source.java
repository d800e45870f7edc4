package dev.varve.bench.filters;

import dev.varve.api.KeyRange;
import dev.varve.api.Scan;
import dev.varve.api.StoreReader;
import dev.varve.base.Keys;
import dev.varve.bench.data.Dataset;
import dev.varve.filter.kernel.KeyHash;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** The entries that the stores of a sweep are loaded with. */
interface Source {
  /** Visits each entry once. */
  void forEach(BiConsumer<byte[], byte[]> visitor);

  /** The key's value, or null. */
  byte @Nullable [] get(byte[] key);

  static Source of(List<byte[]> keys, int valueBytes) {
    NavigableSet<byte[]> distinct = new TreeSet<>(Keys::compare);
    distinct.addAll(keys);
    return new Source() {
      @Override
      public void forEach(BiConsumer<byte[], byte[]> visitor) {
        distinct.forEach(key -> visitor.accept(key, valueOf(key)));
      }

      @Override
      public byte @Nullable [] get(byte[] key) {
        return distinct.contains(key) ? valueOf(key) : null;
      }

      private byte[] valueOf(byte[] key) {
        byte[] value = new byte[Math.max(Dataset.MIN_VALUE_BYTES, valueBytes)];
        return Arrays.copyOf(Dataset.value((int) KeyHash.of(key), value), valueBytes);
      }
    };
  }

  static Source of(StoreReader store) {
    return new Source() {
      @Override
      public void forEach(BiConsumer<byte[], byte[]> visitor) {
        try (Scan scan = store.scan(KeyRange.all())) {
          scan.forEach(entry -> visitor.accept(entry.key(), entry.value()));
        }
      }

      @Override
      public byte @Nullable [] get(byte[] key) {
        return store.get(key);
      }
    };
  }
}
