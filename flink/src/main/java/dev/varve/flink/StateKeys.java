package dev.varve.flink;

import static java.util.Objects.requireNonNull;

import dev.varve.api.Cursor;
import dev.varve.api.KeyRange;
import dev.varve.api.StoreReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.function.Consumer;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.runtime.state.CompositeKeySerializationUtils;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.runtime.state.SerializedCompositeKeyBuilder;

/**
 * The keys of one state. Each is a key group, a key and a namespace such as a window, and in a map
 * then the map's key. No such run of the first three is the start of another.
 */
final class StateKeys<K, N> {
  final TypeSerializer<K> keys;
  final TypeSerializer<N> namespaces;

  private final KeyGroups groups;
  private final SerializedCompositeKeyBuilder<K> currentKey;

  StateKeys(
      KeyGroups groups,
      TypeSerializer<K> keys,
      TypeSerializer<N> namespaces,
      SerializedCompositeKeyBuilder<K> currentKey) {
    this.groups = groups;
    this.keys = keys;
    this.namespaces = namespaces;
    this.currentKey = currentKey;
  }

  byte[] current(N namespace) {
    return currentKey.buildCompositeKeyNamespace(namespace, namespaces);
  }

  <U> byte[] current(N namespace, U mapKey, TypeSerializer<U> mapKeys) throws IOException {
    return currentKey.buildCompositeKeyNamesSpaceUserKey(namespace, namespaces, mapKey, mapKeys);
  }

  /** For any key, and for any thread that brings serializers of its own. */
  byte[] of(K key, TypeSerializer<K> ownKeys, N namespace, TypeSerializer<N> ownNamespaces) {
    SerializedCompositeKeyBuilder<K> builder =
        new SerializedCompositeKeyBuilder<>(ownKeys, groups.prefixBytes(), 32);
    builder.setKeyAndKeyGroup(key, KeyGroupRangeAssignment.assignToKeyGroup(key, groups.total()));
    return builder.buildCompositeKeyNamespace(namespace, ownNamespaces);
  }

  boolean hasAny(StoreReader entries, K key, N namespace) {
    try (Cursor cursor = entries.cursor(KeyRange.prefix(of(key, keys, namespace, namespaces)))) {
      return cursor.seekFirst();
    }
  }

  /** The keys that have something in this namespace. It is compared by its bytes, as a get does. */
  Stream<K> in(StoreReader entries, N namespace) {
    byte[] wanted = bytesOf(namespace);
    return all(entries)
        .filter(found -> Arrays.equals(bytesOf(found.f1), wanted))
        .map(found -> found.f0);
  }

  private byte[] bytesOf(N namespace) {
    DataOutputSerializer out = new DataOutputSerializer(16);
    try {
      namespaces.serialize(namespace, out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return out.getCopyOfBuffer();
  }

  /** Each key and namespace once, however many entries its map has. Close it after use. */
  Stream<Tuple2<K, N>> all(StoreReader entries) {
    Cursor cursor = entries.cursor(KeyRange.all());
    cursor.seekFirst();
    Spliterator<Tuple2<K, N>> distinct =
        new Spliterators.AbstractSpliterator<>(Long.MAX_VALUE, Spliterator.ORDERED) {
          @Override
          public boolean tryAdvance(Consumer<? super Tuple2<K, N>> action) {
            boolean found = cursor.isValid();
            if (found) {
              action.accept(readAndSkip(cursor));
            }
            return found;
          }
        };
    return StreamSupport.stream(distinct, false).onClose(cursor::close);
  }

  private Tuple2<K, N> readAndSkip(Cursor cursor) {
    byte[] key = cursor.key();
    DataInputDeserializer in =
        new DataInputDeserializer(key, groups.prefixBytes(), key.length - groups.prefixBytes());
    boolean hasLengths = CompositeKeySerializationUtils.isAmbiguousKeyPossible(keys, namespaces);
    try {
      Tuple2<K, N> found =
          Tuple2.of(
              CompositeKeySerializationUtils.readKey(keys, in, hasLengths),
              CompositeKeySerializationUtils.readNamespace(namespaces, in, hasLengths));
      KeyRange same = KeyRange.prefix(Arrays.copyOf(key, in.getPosition()));
      if (cursor.next() && same.contains(cursor.key())) {
        cursor.seek(requireNonNull(same.end()));
      }
      return found;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
