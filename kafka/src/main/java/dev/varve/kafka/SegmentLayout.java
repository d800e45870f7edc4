package dev.varve.kafka;

import dev.varve.api.KeyRange;
import dev.varve.api.WriteBatch;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * How a window or session store arranges its entries. A <em>changelog key</em> is Kafka's: the
 * user's key, and a suffix that starts with the entry's time. The time decides the
 * <em>segment</em>, so old entries can go as one range.
 *
 * <pre>
 * entry        tag     | segment (8) | changelog key
 * time index   tag + 1 | time (8)    | changelog key      with an empty value
 * </pre>
 *
 * <p>Keys are not prefix-free, so the entries of "a" and of "a\0" can interleave. That is the order
 * in which Kafka's cache merges its own entries with these, so it must stay.
 *
 * <p>A segment is half the retention, and at least a minute. On Kafka 4.4, a full restore skips
 * expired records.
 *
 * @param tag 0 or 2. A change of layout copies the entries from one to the other
 * @param timeIndexed whether there is the index, which finds the windows that have closed without
 *     reading the others
 */
record SegmentLayout(int tag, long intervalMs, boolean timeIndexed, int suffixBytes) {
  static final int HEAD_BYTES = 1 + Long.BYTES;

  static SegmentLayout parse(String text, int suffixBytes) {
    String[] parts = text.split("/", -1);
    return new SegmentLayout(
        Integer.parseInt(parts[0]),
        Long.parseLong(parts[1]),
        Boolean.parseBoolean(parts[2]),
        suffixBytes);
  }

  String format() {
    return tag + "/" + intervalMs + "/" + timeIndexed;
  }

  SegmentLayout withTag(int other) {
    return new SegmentLayout(other, intervalMs, timeIndexed, suffixBytes);
  }

  long segmentAt(long time) {
    return time / intervalMs;
  }

  /** Of a changelog key, or of a stored key, which ends in one. */
  long timeOf(byte[] key) {
    return ByteBuffer.wrap(key).getLong(key.length - suffixBytes);
  }

  byte[] entryKey(byte[] changelogKey) {
    return entryKey(segmentAt(timeOf(changelogKey)), changelogKey);
  }

  byte[] entryKey(long segment, byte[] changelogKey) {
    return key(tag, segment, changelogKey);
  }

  byte[] indexKey(long time, byte[] changelogKey) {
    return key(tag + 1, time, changelogKey);
  }

  private static byte[] key(int first, long number, byte[] rest) {
    return ByteBuffer.allocate(HEAD_BYTES + rest.length)
        .put((byte) first)
        .putLong(number ^ Long.MIN_VALUE)
        .put(rest)
        .array();
  }

  static long segmentOf(byte[] entryKey) {
    return ByteBuffer.wrap(entryKey).getLong(1) ^ Long.MIN_VALUE;
  }

  static byte[] changelogKeyOf(byte[] storedKey) {
    return Arrays.copyOfRange(storedKey, HEAD_BYTES, storedKey.length);
  }

  /** The entries alone, or with their index. */
  KeyRange everything(boolean withIndex) {
    return KeyRange.between(
        new byte[] {(byte) tag}, new byte[] {(byte) (tag + (withIndex ? 2 : 1))});
  }

  /** Deletes the segments before this one. */
  WriteBatch deletionBefore(long segment) {
    WriteBatch batch =
        new WriteBatch()
            .deleteRange(KeyRange.between(new byte[] {(byte) tag}, entryKey(segment, new byte[0])));
    return timeIndexed
        ? batch.deleteRange(
            KeyRange.between(
                new byte[] {(byte) (tag + 1)}, indexKey(segment * intervalMs, new byte[0])))
        : batch;
  }

  void write(byte[] changelogKey, byte @Nullable [] value, OpenStateStore.Writer writer) {
    // The index comes first when an entry is added. After a crash it may name an entry that is
    // gone, but never lack one.
    if (timeIndexed && value != null) {
      writer.accept(indexKey(timeOf(changelogKey), changelogKey), new byte[0]);
    }
    writer.accept(entryKey(changelogKey), value);
    if (timeIndexed && value == null) {
      writer.accept(indexKey(timeOf(changelogKey), changelogKey), null);
    }
  }
}
