package dev.varve.wal;

import dev.varve.base.ByteWriter;
import dev.varve.base.FormatStamp;
import dev.varve.disk.WritableFile;
import dev.varve.util.Bytes;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Appends records to a new log. It is for one thread at a time, but a second may {@link #sync}
 * meanwhile. It is of no use after a failure.
 */
public final class LogWriter implements AutoCloseable {
  private static final int BUFFER_BYTES = 32 << 10;

  private final WritableFile file;
  private final long number;
  private final ByteWriter buffer = new ByteWriter(BUFFER_BYTES);
  private long length;
  private final AtomicLong flushedBytes = new AtomicLong();
  private volatile long syncedBytes;

  private LogWriter(WritableFile file, long number) {
    this.file = file;
    this.number = number;
  }

  /**
   * Starts a log in a new file, and syncs the file. The writer now owns the file, but the caller
   * must sync the directory that holds it.
   */
  public static LogWriter create(WritableFile file, long number) {
    LogWriter log = new LogWriter(file, number);
    try {
      log.buffer.put(RecordHeader.STAMP.encode());
      log.length = FormatStamp.BYTES;
      log.flush();
      log.sync();
      return log;
    } catch (RuntimeException | Error e) {
      log.close();
      throw e;
    }
  }

  /** Adds a record. It may stay in memory until {@link #flush}, so that many share one write. */
  public void append(byte[] payload) {
    append(payload, payload.length);
  }

  /** The same for the first {@code count} bytes of the array. */
  public void append(byte[] payload, int count) {
    if (buffer.length() + RecordHeader.BYTES + count > BUFFER_BYTES) {
      writeBuffer();
    }
    int at = buffer.extend(RecordHeader.BYTES);
    new RecordHeader(count, Bytes.crc32c(payload, 0, count), syncedBytes)
        .encode(buffer.array(), at, number, length);
    if (RecordHeader.BYTES + count > BUFFER_BYTES) {
      writeBuffer();
      file.append(payload, 0, count);
    } else {
      buffer.put(payload, 0, count);
    }
    length += RecordHeader.BYTES + count;
  }

  /** Where the payload of the next record will lie. */
  public long nextPayloadOffset() {
    return length + RecordHeader.BYTES;
  }

  /** Makes the records so far survive the death of the process. */
  public void flush() {
    writeBuffer();
    flushedBytes.setRelease(length);
  }

  private void writeBuffer() {
    if (buffer.length() > 0) {
      file.append(buffer.array(), 0, buffer.length());
      buffer.truncate(0);
    }
  }

  /** Makes the records that have been flushed survive a loss of power. */
  public void sync() {
    long flushed = flushedBytes.get();
    if (syncedBytes < flushed) {
      file.sync();
      syncedBytes = flushed;
    }
  }

  public long number() {
    return number;
  }

  public long syncedBytes() {
    return syncedBytes;
  }

  public long length() {
    return length;
  }

  @Override
  public void close() {
    file.close();
  }
}
