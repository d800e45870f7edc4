package dev.varve.bench.filters;

import dev.varve.Varve;
import dev.varve.api.Entry;
import dev.varve.api.KeyRange;
import dev.varve.api.Scan;
import dev.varve.api.StoreAccess;
import dev.varve.base.Keys;
import dev.varve.bench.data.Dataset;
import dev.varve.filter.kernel.KeyHash;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The entries that the stores of a sweep are loaded with. Keyspaces are numbered from 0, the
 * store's own.
 */
interface Source {
  /** A key in its keyspace. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Key(int keyspace, byte[] bytes) {}

  int keyspaces();

  /** Visits each entry once, in order. */
  void forEach(BiConsumer<Key, byte[]> visitor);

  /** The key's value, or null. */
  byte @Nullable [] get(Key key);

  boolean hasPrefix(Key prefix);

  static Source of(List<byte[]> keys, int valueBytes) {
    NavigableSet<byte[]> distinct = new TreeSet<>(Keys::compare);
    distinct.addAll(keys);
    return new Source() {
      @Override
      public int keyspaces() {
        return 1;
      }

      @Override
      public void forEach(BiConsumer<Key, byte[]> visitor) {
        distinct.forEach(key -> visitor.accept(new Key(0, key), valueOf(key)));
      }

      @Override
      public byte @Nullable [] get(Key key) {
        return distinct.contains(key.bytes) ? valueOf(key.bytes) : null;
      }

      @Override
      public boolean hasPrefix(Key prefix) {
        byte[] next = distinct.ceiling(prefix.bytes);
        return next != null && KeyRange.prefix(prefix.bytes).contains(next);
      }

      private byte[] valueOf(byte[] key) {
        byte[] value = new byte[Math.max(Dataset.MIN_VALUE_BYTES, valueBytes)];
        return Arrays.copyOf(Dataset.value((int) KeyHash.of(key), value), valueBytes);
      }
    };
  }

  static Source of(Varve store) {
    List<StoreAccess> keyspaces = VarveSubject.keyspacesOf(store);
    return new Source() {
      @Override
      public int keyspaces() {
        return keyspaces.size();
      }

      @Override
      public void forEach(BiConsumer<Key, byte[]> visitor) {
        for (int keyspace = 0; keyspace < keyspaces.size(); keyspace++) {
          try (Scan scan = keyspaces.get(keyspace).scan(KeyRange.all())) {
            for (Entry entry : scan) {
              visitor.accept(new Key(keyspace, entry.key()), entry.value());
            }
          }
        }
      }

      @Override
      public byte @Nullable [] get(Key key) {
        return keyspaces.get(key.keyspace).get(key.bytes);
      }

      @Override
      public boolean hasPrefix(Key prefix) {
        try (Scan scan = keyspaces.get(prefix.keyspace).scan(KeyRange.prefix(prefix.bytes))) {
          return scan.iterator().hasNext();
        }
      }
    };
  }
}
