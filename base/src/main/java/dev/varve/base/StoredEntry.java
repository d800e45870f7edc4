package dev.varve.base;

import java.util.Arrays;

/**
 * One version of a key as it is stored, in arrays of its own. It stays valid when a cursor moves
 * on, unlike the current entry of an {@link InternalCursor}.
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record StoredEntry(byte[] key, long sequence, ValueType type, byte[] value) {
  /** The put of a value with this deadline, which may be never. */
  public static StoredEntry put(byte[] key, long sequence, byte[] value, long deadline) {
    if (deadline == Deadlines.NEVER) {
      return new StoredEntry(key, sequence, ValueType.PUT, value);
    }
    ByteWriter stored = new ByteWriter(Deadlines.BYTES + value.length);
    stored.putLong(deadline);
    stored.put(value);
    return new StoredEntry(key, sequence, ValueType.EXPIRING_PUT, stored.array());
  }

  public static StoredEntry at(InternalCursor entry) {
    return new StoredEntry(
        entry.copyKey(),
        Trailer.sequence(entry.trailer()),
        Trailer.type(entry.trailer()),
        Arrays.copyOfRange(
            entry.value(), entry.valueFrom(), entry.valueFrom() + entry.valueLength()));
  }
}
