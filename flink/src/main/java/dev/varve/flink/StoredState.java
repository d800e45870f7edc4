package dev.varve.flink;

import dev.varve.api.Keyspace;
import java.util.Arrays;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.apache.flink.api.common.state.StateDescriptor;
import org.apache.flink.runtime.state.RegisteredKeyValueStateBackendMetaInfo;
import org.apache.flink.runtime.state.RegisteredStateMetaInfoBase;
import org.jspecify.annotations.Nullable;

/**
 * A named state or queue of timers: its keyspace, and the serializers that wrote it.
 *
 * <p>A value has the bytes that a canonical savepoint has for it. In a map they start with a flag
 * that is 1 for null. Only a list differs: a savepoint has a comma between two elements, and the
 * store has one after each, so that an append need not know whether the list is empty.
 */
final class StoredState {
  static final byte COMMA = ',';

  /** The most that one write may have. Appends can make a value twice as long. */
  static final int LARGEST_WRITE = 64 << 20;

  final Keyspace keyspace;

  /** Null for a queue of timers. */
  final StateDescriptor.@Nullable Type type;

  RegisteredStateMetaInfoBase metaInfo;

  /** Makes what a savepoint passes the values through, since each thread needs its own. */
  Supplier<ValueFilter> savepointFilters = () -> value -> value;

  /** Is told the size of each write. The cleaner of a state with a TTL may make it wait. */
  LongConsumer beforeWrite = bytes -> {};

  StoredState(Keyspace keyspace, RegisteredStateMetaInfoBase metaInfo) {
    this.keyspace = keyspace;
    this.metaInfo = metaInfo;
    this.type =
        metaInfo instanceof RegisteredKeyValueStateBackendMetaInfo<?, ?> info
            ? info.getStateType()
            : null;
  }

  void put(byte[] key, byte[] value) {
    beforeWrite.accept((long) key.length + value.length);
    keyspace.put(key, value);
  }

  /** Sets a value that may be as long as appends can make one. */
  void putInPieces(byte[] key, byte[] value) {
    put(key, piece(value, 0));
    appendInPieces(key, value, LARGEST_WRITE);
  }

  /** Appends the bytes from {@code start} on. */
  void appendInPieces(byte[] key, byte[] bytes, int start) {
    for (int from = start; from < bytes.length; from += LARGEST_WRITE) {
      byte[] piece = piece(bytes, from);
      beforeWrite.accept((long) key.length + piece.length);
      keyspace.append(key, piece);
    }
  }

  private static byte[] piece(byte[] bytes, int from) {
    return bytes.length <= LARGEST_WRITE
        ? bytes
        : Arrays.copyOfRange(bytes, from, Math.min(bytes.length, from + LARGEST_WRITE));
  }

  byte[] toCanonical(byte[] stored) {
    return type == StateDescriptor.Type.LIST && stored.length > 0
        ? Arrays.copyOf(stored, stored.length - 1)
        : stored;
  }

  byte[] fromCanonical(byte[] canonical) {
    if (type != StateDescriptor.Type.LIST || canonical.length == 0) {
      return canonical;
    }
    byte[] stored = Arrays.copyOf(canonical, canonical.length + 1);
    stored[canonical.length] = COMMA;
    return stored;
  }
}
