package dev.varve.base;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * One point lookup on its way through memtables and tables: the question, and the value once it is
 * found. Reused, so that a lookup allocates nothing else. For one thread at a time.
 *
 * <p>Each source answers with the {@link Trailer} of the newest version that the reader may see, or
 * with one of the two negative constants.
 */
public final class GetContext {
  /** The source has no version of the key. */
  public static final long ABSENT = -1;

  /** The source has only versions that were written after the reader's sequence number. */
  public static final long TOO_NEW = -2;

  private final byte[] usualKey = new byte[256];
  private byte[] key = usualKey;
  private int keyLength;
  private long hash;
  private long sequence;
  private boolean wantsValue;
  private long deadline;
  private int valueLength;
  private byte @Nullable [] value;

  /** Starts a lookup that wants no copy of the value, of the key that a cursor is on. */
  public void startWithoutValue(InternalCursor entry, long keyHash, long readSequence) {
    key = entry.copyKey();
    keyLength = key.length;
    wantsValue = false;
    hash = keyHash;
    sequence = readSequence;
  }

  public void start(int keyspace, byte[] userKey, long keyHash, long readSequence) {
    int room = userKey.length + StoredKey.MAX_PREFIX_BYTES;
    if (room > key.length) {
      key = new byte[room];
    }
    keyLength = StoredKey.write(keyspace, userKey, key, 0);
    value = null;
    wantsValue = true;
    hash = keyHash;
    sequence = readSequence;
  }

  /** The stored key, valid up to {@link #keyLength()}. */
  public byte[] key() {
    return key;
  }

  public int keyLength() {
    return keyLength;
  }

  public long hash() {
    return hash;
  }

  /** The reader's sequence number. */
  public long sequence() {
    return sequence;
  }

  /** Takes the version that was found, copying its value if it has one, and returns its trailer. */
  public long saveValue(long trailer, byte[] bytes, int from, int length) {
    ValueType type = Trailer.type(trailer);
    deadline = type == ValueType.EXPIRING_PUT ? Bytes.getLong(bytes, from) : Deadlines.NEVER;
    valueLength = length;
    if (wantsValue && type != ValueType.DELETE) {
      value =
          Arrays.copyOfRange(
              bytes, type == ValueType.EXPIRING_PUT ? from + Deadlines.BYTES : from, from + length);
    }
    return trailer;
  }

  /** The deadline of the version that was found. */
  public long deadline() {
    return deadline;
  }

  /** The stored length of the value that was found. */
  public int valueLength() {
    return valueLength;
  }

  /** Hands over the value, or null if there is none, and lets go of anything large. */
  public byte @Nullable [] finish() {
    byte[] found = value;
    value = null;
    if (key != usualKey) {
      key = usualKey;
    }
    return found;
  }
}
