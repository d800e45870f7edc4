package dev.varve.tree;

import dev.varve.base.Keys;
import java.util.Collection;

/** The stored keys from {@code smallest} to {@code largest}, both included. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record Span(byte[] smallest, byte[] largest) {
  /** The least span that covers all the tables, of which there must be one. */
  public static Span covering(Collection<TableFile> tables) {
    return new Span(
        tables.stream().map(TableFile::smallest).min(Keys::compare).orElseThrow(),
        tables.stream().map(TableFile::largest).max(Keys::compare).orElseThrow());
  }

  /** The span between two keys, given in either order. */
  public static Span between(byte[] one, byte[] other) {
    return Keys.compare(one, other) <= 0 ? new Span(one, other) : new Span(other, one);
  }
}
