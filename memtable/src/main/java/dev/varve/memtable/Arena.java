package dev.varve.memtable;

import dev.varve.base.Bytes;
import dev.varve.base.Keys;
import java.util.Arrays;

/**
 * Entries laid end to end in large arrays, so that the garbage collector sees a few objects and not
 * millions. An entry is named by its address: its chunk in the high half, its offset in the low.
 *
 * <pre>older version's address (8) | trailer (8) | key length (4) | value length (4) | key | value
 * </pre>
 *
 * <p>An entry never changes once its address has been published.
 */
final class Arena {
  static final long NONE = -1;

  private static final int TRAILER_AT = 8;
  private static final int KEY_LENGTH_AT = 16;
  private static final int VALUE_LENGTH_AT = 20;
  private static final int HEADER_BYTES = 24;

  private static final int FIRST_CHUNK_BYTES = 16 << 10;

  /** Room for the array's header, so that a chunk fills the collector's regions exactly. */
  private static final int ARRAY_HEADER_BYTES = 32;

  /**
   * G1 never copies an array of half a region or more, and a sixteenth of a memtable usually is.
   */
  private final int maxChunkBytes;

  private volatile byte[][] chunks = new byte[8][];
  private int chunkCount;
  private long free;
  private int freeBytes;
  private long bytes;

  Arena(long capacityBytes) {
    maxChunkBytes = Integer.highestOneBit((int) (capacityBytes / 16));
  }

  long add(
      long trailer, byte[] source, int keyFrom, int keyLength, int valueFrom, int valueLength) {
    long entry = allocate(HEADER_BYTES + keyLength + valueLength);
    byte[] chunk = chunk(entry);
    int at = (int) entry;
    Bytes.putLong(chunk, at, NONE);
    Bytes.putLong(chunk, at + TRAILER_AT, trailer);
    Bytes.putInt(chunk, at + KEY_LENGTH_AT, keyLength);
    Bytes.putInt(chunk, at + VALUE_LENGTH_AT, valueLength);
    System.arraycopy(source, keyFrom, chunk, at + HEADER_BYTES, keyLength);
    System.arraycopy(source, valueFrom, chunk, at + HEADER_BYTES + keyLength, valueLength);
    return entry;
  }

  private long allocate(int size) {
    if (size > freeBytes) {
      // Chunks double, so that a store with few writes takes little memory.
      int chunkBytes =
          (int) Math.min(maxChunkBytes, Math.max(FIRST_CHUNK_BYTES, 2 * Long.highestOneBit(bytes)))
              - ARRAY_HEADER_BYTES;
      if (size > chunkBytes / 8) {
        return addChunk(size);
      }
      free = addChunk(chunkBytes);
      freeBytes = chunkBytes;
    }
    free += size;
    freeBytes -= size;
    return free - size;
  }

  private long addChunk(int size) {
    byte[][] grown = chunkCount < chunks.length ? chunks : Arrays.copyOf(chunks, 2 * chunkCount);
    grown[chunkCount] = new byte[size];
    chunks = grown;
    bytes += size;
    return (long) chunkCount++ << 32;
  }

  void setOlder(long entry, long older) {
    Bytes.putLong(chunk(entry), (int) entry, older);
  }

  byte[] chunk(long entry) {
    return chunks[(int) (entry >>> 32)];
  }

  /** Reads from the first cache lines of the entry. */
  int touch(long entry) {
    byte[] chunk = chunk(entry);
    int last = chunk.length - 1;
    return chunk[(int) entry]
        + chunk[Math.min(last, (int) entry + 64)]
        + chunk[Math.min(last, (int) entry + 128)];
  }

  long older(long entry) {
    return Bytes.getLong(chunk(entry), (int) entry);
  }

  long trailer(long entry) {
    return Bytes.getLong(chunk(entry), (int) entry + TRAILER_AT);
  }

  static int keyFrom(long entry) {
    return (int) entry + HEADER_BYTES;
  }

  int keyLength(long entry) {
    return Bytes.getInt(chunk(entry), (int) entry + KEY_LENGTH_AT);
  }

  int valueFrom(long entry) {
    return keyFrom(entry) + keyLength(entry);
  }

  int valueLength(long entry) {
    return Bytes.getInt(chunk(entry), (int) entry + VALUE_LENGTH_AT);
  }

  /** Compares the entry's key with the given one. */
  int compareKey(long entry, byte[] key, int from, int length) {
    return Keys.compare(chunk(entry), keyFrom(entry), keyLength(entry), key, from, length);
  }

  /** Compares the first {@code prefix} bytes of the entry's key with those of the given one. */
  int comparePrefix(long entry, int prefix, byte[] key, int from, int length) {
    return Keys.compare(chunk(entry), keyFrom(entry), prefix, key, from, Math.min(length, prefix));
  }

  long word(long entry, int skip) {
    return Keys.word(chunk(entry), keyFrom(entry) + skip, keyLength(entry) - skip);
  }

  int sharedPrefix(long a, long b) {
    int limit = Math.min(keyLength(a), keyLength(b));
    return Keys.sharedPrefix(chunk(a), keyFrom(a), chunk(b), keyFrom(b), limit);
  }

  /** Not counting the free end of the newest chunk, or a memtable would be full as it took that. */
  long bytes() {
    return bytes - freeBytes;
  }
}
