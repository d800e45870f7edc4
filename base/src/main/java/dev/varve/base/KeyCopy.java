package dev.varve.base;

import java.util.Arrays;

/** Remembers a cursor's key after the cursor has moved on. It starts out equal to no stored key. */
public final class KeyCopy {
  private byte[] bytes = new byte[32];
  private int length;

  public void set(InternalCursor cursor) {
    length = cursor.keyLength();
    if (length > bytes.length) {
      bytes = new byte[length + 32];
    }
    System.arraycopy(cursor.key(), 0, bytes, 0, length);
  }

  public void clear() {
    length = 0;
  }

  public boolean matches(InternalCursor cursor) {
    return cursor.keyLength() == length && sharedPrefix(cursor) == length;
  }

  public int sharedPrefix(InternalCursor cursor) {
    return Keys.sharedPrefix(bytes, 0, cursor.key(), 0, Math.min(length, cursor.keyLength()));
  }

  /** Compares this key with another. */
  public int compareTo(byte[] other) {
    return Keys.compare(bytes, 0, length, other, 0, other.length);
  }

  /** The key without its first {@code skip} bytes. */
  public byte[] suffix(int skip) {
    return Arrays.copyOfRange(bytes, skip, length);
  }

  public byte[] toArray() {
    return Arrays.copyOf(bytes, length);
  }
}
