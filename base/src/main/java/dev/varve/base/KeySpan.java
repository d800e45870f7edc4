package dev.varve.base;

import dev.varve.util.Bytes;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The stored keys from {@code start} up to {@code end}, which is not one of them. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record KeySpan(byte[] start, byte[] end) {
  public static final KeySpan ALL = new KeySpan(Bytes.empty(), StoredKey.afterAll());

  /** The names of the keyspaces. The empty key is no name: it holds the next id to give out. */
  public static final KeySpan NAMES =
      of(StoredKey.NAMES_KEYSPACE, new byte[1], new byte[] {StoredKey.FEEDS});

  /** All that change feeds and a standby keep. */
  public static final KeySpan FEEDS =
      new KeySpan(NAMES.end, StoredKey.endOf(StoredKey.NAMES_KEYSPACE));

  /**
   * The keys of one keyspace from {@code start} up to {@code end}, or to its last if that is null.
   */
  public static KeySpan of(int keyspace, byte[] start, byte @Nullable [] end) {
    return new KeySpan(
        StoredKey.of(keyspace, start),
        end == null ? StoredKey.endOf(keyspace) : StoredKey.of(keyspace, end));
  }

  /** The least span that has both keys, which may come in either order. */
  public static KeySpan including(byte[] one, byte[] other) {
    return new KeySpan(Keys.min(one, other), Keys.successor(Keys.max(one, other)));
  }

  /**
   * The upper bound to show to a person. If the end is the successor of a key, this is that key,
   * and otherwise it is the end itself.
   */
  public byte[] last() {
    return end.length > 1 && end[end.length - 1] == 0 ? Arrays.copyOf(end, end.length - 1) : end;
  }

  public boolean isEmpty() {
    return Keys.compare(start, end) >= 0;
  }

  public boolean contains(KeySpan other) {
    return Keys.compare(start, other.start) <= 0 && Keys.compare(other.end, end) <= 0;
  }

  public boolean contains(byte[] key, int from, int length) {
    return Keys.compare(start, 0, start.length, key, from, length) <= 0
        && Keys.compare(key, from, length, end, 0, end.length) < 0;
  }

  public boolean overlaps(KeySpan other) {
    return Keys.compare(start, other.end) < 0 && Keys.compare(other.start, end) < 0;
  }

  /** The keys that are in both spans. The result may be empty. */
  public KeySpan intersection(KeySpan other) {
    return new KeySpan(Keys.max(start, other.start), Keys.min(end, other.end));
  }

  /** The least span that covers both. */
  public KeySpan union(KeySpan other) {
    return new KeySpan(Keys.min(start, other.start), Keys.max(end, other.end));
  }
}
