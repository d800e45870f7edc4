package dev.varve.api;

import java.time.Instant;
import java.util.Optional;

/**
 * A position in a range of keys, which can jump and go either way. Like a {@link Scan}, it shows
 * the store as it was when it was opened, and keeps that moment's memtables and tables alive until
 * it is closed. For one thread at a time.
 *
 * <pre>{@code
 * try (Cursor c = db.cursor(KeyRange.all())) {
 *   for (c.seek(key); c.isValid(); c.next()) use(c.key(), c.value());
 * }
 * }</pre>
 *
 * <p>It starts on no entry. Each move returns {@link #isValid}. While that is false only a seek can
 * follow, and the other methods throw {@link IllegalStateException}. A cursor that cannot read
 * throws, and is closed.
 */
public interface Cursor extends AutoCloseable {
  /** Moves to the first entry of the range whose key is at least this one. */
  boolean seek(byte[] key);

  /** Moves to the last entry of the range whose key is at most this one. */
  boolean seekFloor(byte[] key);

  /** Moves to the first entry of the range. */
  boolean seekFirst();

  /** Moves to the last entry of the range. */
  boolean seekLast();

  /** Moves to the next greater key. */
  boolean next();

  /** Moves to the next smaller key. */
  boolean previous();

  /** Whether it is on an entry. */
  boolean isValid();

  /** A copy of the entry's key. */
  byte[] key();

  /** A copy of the entry's value. */
  byte[] value();

  /** When the entry expires. Empty if it has no deadline. */
  Optional<Instant> expiresAt();

  /** Lets go of its files and memory. Any thread may call it, any number of times. */
  @Override
  void close();
}
