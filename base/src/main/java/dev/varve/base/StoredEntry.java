package dev.varve.base;

import java.util.Arrays;

/**
 * A copy of one version as it is stored, for showing it. Reads and merges use a {@link
 * InternalCursor}.
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record StoredEntry(byte[] key, long sequence, ValueType type, byte[] value) {
  public static StoredEntry at(InternalCursor entry) {
    return new StoredEntry(
        entry.copyKey(),
        Trailer.sequence(entry.trailer()),
        Trailer.type(entry.trailer()),
        Arrays.copyOfRange(
            entry.value(), entry.valueFrom(), entry.valueFrom() + entry.valueLength()));
  }
}
