package dev.varve.wal;

import dev.varve.base.FormatStamp;
import dev.varve.base.Limits;
import dev.varve.util.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * What precedes each record: {@code checksum, length, payloadChecksum, syncedBytes}.
 *
 * <p>The header has a checksum of its own, so that a reader can search for headers after damage in
 * linear time. It is mixed with the log's number and the header's offset, so that a record from
 * another file, or one quoted inside a value, is never taken for a real one.
 *
 * @param length the bytes in the payload
 * @param payloadChecksum the payload's CRC32C
 * @param syncedBytes how much of the log was durable when this record was written
 */
record RecordHeader(int length, int payloadChecksum, long syncedBytes) {
  static final FormatStamp STAMP = new FormatStamp("VarveLog", 1);
  static final int BYTES = 20;

  void encode(byte[] target, int at, long logNumber, long offset) {
    Bytes.putInt(target, at + 4, length);
    Bytes.putInt(target, at + 8, payloadChecksum);
    Bytes.putLong(target, at + 12, syncedBytes);
    Bytes.putInt(target, at, checksum(target, at, logNumber, offset));
  }

  /** The header in {@code bytes[at...]}, or null if none was written at this place in this log. */
  static @Nullable RecordHeader decode(byte[] bytes, int at, long logNumber, long offset) {
    int length = Bytes.getInt(bytes, at + 4);
    long syncedBytes = Bytes.getLong(bytes, at + 12);
    boolean valid =
        length >= 0
            && length <= Limits.RECORD_BYTES
            && syncedBytes >= FormatStamp.BYTES
            && syncedBytes <= offset
            && Bytes.getInt(bytes, at) == checksum(bytes, at, logNumber, offset);
    return valid ? new RecordHeader(length, Bytes.getInt(bytes, at + 8), syncedBytes) : null;
  }

  private static int checksum(byte[] bytes, int at, long logNumber, long offset) {
    return Bytes.crc32c(bytes, at + 4, BYTES - 4) ^ ((int) logNumber * 0x9E3779B1) ^ (int) offset;
  }
}
