package dev.varve.wal;

import dev.varve.base.FormatStamp;
import dev.varve.base.MalformedException;
import dev.varve.disk.Disk;
import dev.varve.disk.ReadableFile;
import dev.varve.error.CorruptionException;
import dev.varve.util.Bytes;
import java.util.Arrays;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads a log back, and tells a torn tail from damage.
 *
 * <p>A crash may keep, drop or tear each page that was not synced, in any order. So a bad record
 * proves nothing, and neither do good records after it. Only a later record that says "the log was
 * synced past that point" proves that the bad one was once whole.
 */
public final class LogReader {
  public static final FormatStamp STAMP = RecordHeader.STAMP;

  private static final int WINDOW_BYTES = 64 << 10;

  /** What lies at one place in a log. */
  public sealed interface Item {
    long offset();

    long end();
  }

  /** An intact record. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared; the payload is the caller's to keep.
  public record Intact(long offset, long end, byte[] payload) implements Item {}

  /** Bytes that are no intact record, up to the next header or the end of the file. */
  public record Gap(long offset, long end) implements Item {}

  private final ReadableFile file;
  private final long number;
  private final byte[] window = new byte[WINDOW_BYTES];
  private long windowStart;
  private long windowEnd;
  private long position = FormatStamp.BYTES;
  private long provenSynced = FormatStamp.BYTES;

  /** How much of the file is read. Padding at its end is left out, once that has been reached. */
  private long size;

  public LogReader(ReadableFile file, long number) {
    this(file, number, file.size());
  }

  /** Reads at most {@code limit} bytes, as of a log that is being written. */
  public LogReader(ReadableFile file, long number, long limit) {
    this.size = Math.min(limit, file.size());
    this.file = file;
    this.number = number;
  }

  /** Goes on from the end of a record that an earlier reader has read. */
  public LogReader from(long offset) {
    position = offset;
    return this;
  }

  /** The end of the record that is being handed over. */
  public long position() {
    return position;
  }

  /**
   * Hands over the records before the first gap, in order.
   *
   * @param knownSynced how much of the log is known from elsewhere to have been durable
   * @return where the last of those records ends
   * @throws CorruptionException if the log is damaged where it had been synced
   */
  public long replay(long knownSynced, Consumer<byte[]> records) {
    RecordHeader.STAMP.check(file, 0);
    long intactBytes = position;
    while (next() instanceof Intact intact) {
      try {
        records.accept(intact.payload());
      } catch (MalformedException e) {
        throw e.at(file.path(), intact.offset());
      }
      intactBytes = intact.end();
    }
    while (next() != null) {
      // A later record may prove that the gap had been synced.
    }
    long synced = Math.max(knownSynced, provenSynced);
    if (intactBytes < synced && (intactBytes < knownSynced || !hasBecomeIntact(intactBytes))) {
      throw new CorruptionException(
          file.path(),
          intactBytes,
          "a record is bad or missing, though the log was synced up to offset " + synced);
    }
    return intactBytes;
  }

  /**
   * A reader beside the writer can meet a record half written, and then go on to later ones that
   * are whole.
   */
  private boolean hasBecomeIntact(long offset) {
    return new LogReader(file, number, size).from(offset).next() instanceof Intact;
  }

  /** The next record or gap, or null at the end of the file. */
  public @Nullable Item next() {
    if (position >= size) {
      return null;
    }
    long start = position;
    RecordHeader header = headerAt(start);
    if (header == null) {
      if (isPadding(start)) {
        size = start;
        return null;
      }
      do {
        position++;
      } while (position < size && headerAt(position) == null);
      return new Gap(start, position);
    }
    provenSynced = Math.max(provenSynced, header.syncedBytes());
    long end = start + RecordHeader.BYTES + header.length();
    position = Math.min(end, size);
    if (end <= size) {
      byte[] payload = read(start + RecordHeader.BYTES, header.length());
      if (Bytes.crc32c(payload, 0, payload.length) == header.payloadChecksum()) {
        return new Intact(start, end, payload);
      }
    }
    return new Gap(start, position);
  }

  /** Whether the rest of the file is padding: one byte is, and each equals the one before. */
  private boolean isPadding(long start) {
    for (long at = start; at < size; at += WINDOW_BYTES) {
      byte[] bytes = file.read(at, (int) Math.min(WINDOW_BYTES, size - at));
      if (bytes[0] != Disk.LOG_PADDING
          || !Arrays.equals(bytes, 0, bytes.length - 1, bytes, 1, bytes.length)) {
        return false;
      }
    }
    return true;
  }

  /** The length of the log without its padding, once it has been read to its end. */
  public long length() {
    return size;
  }

  /** How much of the log was once durable, by the records that have been read so far. */
  public long provenSynced() {
    return provenSynced;
  }

  private @Nullable RecordHeader headerAt(long offset) {
    if (offset + RecordHeader.BYTES > size) {
      return null;
    }
    if (offset + RecordHeader.BYTES > windowEnd) {
      windowStart = offset;
      windowEnd = Math.min(size, offset + WINDOW_BYTES);
      file.read(offset, window, 0, (int) (windowEnd - offset));
    }
    return RecordHeader.decode(window, (int) (offset - windowStart), number, offset);
  }

  private byte[] read(long offset, int length) {
    if (offset + length > windowEnd) {
      return file.read(offset, length);
    }
    int from = (int) (offset - windowStart);
    return Arrays.copyOfRange(window, from, from + length);
  }
}
