package dev.varve.memtable;

import dev.varve.base.Keys;
import dev.varve.base.Trailer;
import dev.varve.base.ValueType;
import dev.varve.base.Visibility;
import dev.varve.util.Bytes;
import java.util.Arrays;

/**
 * Entries laid end to end in large arrays, so that the garbage collector sees a few objects and not
 * millions. An entry is named by its address: its chunk in the high half, its offset in the low.
 *
 * <pre>older (8) | trailer (8) | counts and key length (4) | value length (4) | key | value</pre>
 *
 * <p>The counts are the entry's height, and how many merge operands in a row end with it.
 *
 * <p>The versions of a key form a list from newest to oldest, through {@code older}. So that an old
 * snapshot need not walk a hot key's whole list, it is a skew-binary list (Myers, 1983): an entry
 * of height <i>h</i> can also jump 2<sup><i>h</i></sup> - 1 versions back, and a search takes a
 * logarithmic number of steps. Above height 1, {@code older} names a pair of addresses in the
 * arena: the next version, and the jump.
 *
 * <p>An entry never changes once its address has been published.
 */
final class Arena {
  static final long NONE = -1;

  private static final int TRAILER_AT = 8;
  private static final int KEY_LENGTH_AT = 16;
  private static final int VALUE_LENGTH_AT = 20;
  private static final int HEADER_BYTES = 24;
  private static final int HEIGHT_SHIFT = 24;
  private static final int OPERANDS_SHIFT = 18;
  private static final int MAX_OPERANDS = (1 << (HEIGHT_SHIFT - OPERANDS_SHIFT)) - 1;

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
  private long overwrittenBytes;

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
    ValueType type = Trailer.type(trailer);
    int operands = type == ValueType.ADD || type == ValueType.APPEND ? 1 : 0;
    Bytes.putInt(chunk, at + KEY_LENGTH_AT, operands << OPERANDS_SHIFT | keyLength);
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

  /** Puts an entry that is not yet published in front of the earlier versions of its key. */
  void setOlder(long entry, long older) {
    int height = height(older);
    long link = older;
    // Two jumps of one height, and the step to the first, make a jump of the next height.
    if (height > 0 && height(jump(older)) == height) {
      link = allocate(2 * Long.BYTES);
      Bytes.putLong(chunk(link), (int) link, older);
      Bytes.putLong(chunk(link), (int) link + Long.BYTES, jump(jump(older)));
      height++;
    } else {
      height = 1;
    }
    Bytes.putLong(chunk(entry), (int) entry, link);
    int operands =
        operandsInARow(entry) == 0 ? 0 : Math.min(MAX_OPERANDS, operandsInARow(older) + 1);
    Bytes.putInt(
        chunk(entry),
        (int) entry + KEY_LENGTH_AT,
        height << HEIGHT_SHIFT | operands << OPERANDS_SHIFT | keyLength(entry));
    overwrittenBytes += keyLength(older) + valueLength(older);
  }

  /**
   * Searches {@code entry} and its older versions for the newest one that a reader at {@code
   * sequence} sees. Returns {@link #NONE} if all are too new.
   */
  long visibleVersion(long entry, long sequence) {
    while (entry != NONE && !Visibility.isVisible(trailer(entry), sequence)) {
      long jump = jump(entry);
      entry = jump != NONE && !Visibility.isVisible(trailer(jump), sequence) ? jump : older(entry);
    }
    return entry;
  }

  private int height(long entry) {
    return Bytes.getInt(chunk(entry), (int) entry + KEY_LENGTH_AT) >>> HEIGHT_SHIFT;
  }

  int operandsInARow(long entry) {
    return Bytes.getInt(chunk(entry), (int) entry + KEY_LENGTH_AT) >>> OPERANDS_SHIFT
        & MAX_OPERANDS;
  }

  private long longAt(long address) {
    return Bytes.getLong(chunk(address), (int) address);
  }

  private long jump(long entry) {
    return height(entry) > 1 ? longAt(longAt(entry) + Long.BYTES) : longAt(entry);
  }

  byte[] chunk(long entry) {
    return chunks[(int) (entry >>> 32)];
  }

  /** Prefetches entries by loading from their first cache lines. The result has no meaning. */
  long touch(long[] entries, int count) {
    byte[][] all = chunks;
    long sum = 0;
    for (int i = 0; i < count; i++) {
      byte[] chunk = all[(int) (entries[i] >>> 32)];
      int at = (int) entries[i];
      int last = chunk.length - 1;
      sum += chunk[at] + chunk[Math.min(last, at + 64)] + chunk[Math.min(last, at + 128)];
    }
    return sum;
  }

  long older(long entry) {
    return height(entry) > 1 ? longAt(longAt(entry)) : longAt(entry);
  }

  long trailer(long entry) {
    return Bytes.getLong(chunk(entry), (int) entry + TRAILER_AT);
  }

  static int keyFrom(long entry) {
    return (int) entry + HEADER_BYTES;
  }

  int keyLength(long entry) {
    return Bytes.getInt(chunk(entry), (int) entry + KEY_LENGTH_AT) & ((1 << OPERANDS_SHIFT) - 1);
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

  int compareKeys(long a, long b) {
    return compareKey(a, chunk(b), keyFrom(b), keyLength(b));
  }

  byte[] copyKey(long entry) {
    return Arrays.copyOfRange(chunk(entry), keyFrom(entry), valueFrom(entry));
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

  /** The size of the keys and values that have a newer version here. */
  long overwrittenBytes() {
    return overwrittenBytes;
  }

  /**
   * The bytes in use. Counting the unused end of the newest chunk would fill a memtable too early.
   */
  long bytes() {
    return bytes - freeBytes;
  }
}
