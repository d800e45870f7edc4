package dev.varve.base;

import dev.varve.util.Bytes;
import java.util.Arrays;

/**
 * A key as the tree holds it: the id of its keyspace as a varint, then the user's key. No varint is
 * a prefix of another, so each keyspace is one unbroken range of the tree.
 */
public final class StoredKey {
  public static final int DEFAULT_KEYSPACE = 0;

  /**
   * The keyspace that maps the names of the others to their ids. Change feeds keep their entries in
   * it too, after the names.
   */
  public static final int NAMES_KEYSPACE = Integer.MAX_VALUE;

  /** The first byte of the feeds' keys there. No name starts with it, since UTF-8 never has it. */
  public static final byte FEEDS = (byte) 0xFF;

  public static final int MAX_PREFIX_BYTES = 5;

  private StoredKey() {}

  public static byte[] of(int keyspace, byte[] userKey) {
    byte[] stored = new byte[prefixBytes(keyspace) + userKey.length];
    write(keyspace, userKey, stored, 0);
    return stored;
  }

  /** Writes the stored key into {@code target}, and returns its length. */
  public static int write(int keyspace, byte[] userKey, byte[] target, int at) {
    int position = at;
    for (; keyspace > 0x7F; keyspace >>>= 7) {
      target[position++] = (byte) (keyspace | 0x80);
    }
    target[position++] = (byte) keyspace;
    System.arraycopy(userKey, 0, target, position, userKey.length);
    return position - at + userKey.length;
  }

  public static int prefixBytes(int keyspace) {
    return ByteWriter.varintBytes(keyspace);
  }

  /** The length of the keyspace prefix of the stored key in {@code bytes[from, from + length)}. */
  public static int prefixBytes(byte[] bytes, int from, int length) {
    int count = 1;
    while (count < length && bytes[from + count - 1] < 0) {
      count++;
    }
    return count;
  }

  public static int keyspace(byte[] bytes, int from, int prefixBytes) {
    int id = 0;
    for (int i = 0; i < prefixBytes; i++) {
      id |= (bytes[from + i] & 0x7F) << (7 * i);
    }
    return id;
  }

  public static int keyspace(byte[] stored) {
    return keyspace(stored, 0, prefixBytes(stored, 0, stored.length));
  }

  public static byte[] userKey(byte[] stored) {
    return Arrays.copyOfRange(stored, prefixBytes(stored, 0, stored.length), stored.length);
  }

  /** Sorts after every key of the keyspace, and before those of the next. */
  public static byte[] endOf(int keyspace) {
    byte[] end = of(keyspace, Bytes.empty());
    end[end.length - 1]++;
    return end;
  }

  /** Sorts after every key of every keyspace. */
  public static byte[] afterAll() {
    return new byte[] {-1, -1, -1, -1, -1};
  }
}
