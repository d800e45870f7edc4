package dev.varve.read;

import static java.util.Objects.requireNonNull;

import dev.varve.api.KeyRange;
import dev.varve.base.StoredKey;
import dev.varve.batch.KeyspaceId;
import dev.varve.tree.Span;

/** The stored keys from {@code start} up to {@code end}, which is not one of them. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record Bounds(byte[] start, byte[] end) {
  static Bounds of(KeyspaceId keyspace, KeyRange range) {
    int id = keyspace.number();
    byte[] end = requireNonNull(range, "range").end();
    return new Bounds(
        StoredKey.of(id, range.start()), end == null ? StoredKey.endOf(id) : StoredKey.of(id, end));
  }

  /** With the end, for choosing tables: one too many does no harm. */
  Span span() {
    return new Span(start, end);
  }
}
