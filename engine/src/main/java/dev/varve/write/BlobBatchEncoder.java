package dev.varve.write;

import dev.varve.base.BlobReference;
import dev.varve.base.ByteWriter;
import dev.varve.base.Deadlines;
import dev.varve.base.FormatStamp;
import dev.varve.base.Limits;
import dev.varve.base.ValueType;
import dev.varve.compaction.LoggedBlobs;
import dev.varve.compaction.TableSettings;
import dev.varve.memtable.Memtable;
import dev.varve.sstable.blob.BlobFormat;
import dev.varve.util.Bytes;
import dev.varve.wal.Batch;
import dev.varve.wal.BatchReader;
import dev.varve.wal.LogWriter;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Rewrites batches for one log, with each large value as a compressed blob, and notes where the
 * blobs lie. That makes the log shorter, and lets it become a blob file: see {@link LoggedBlobs}.
 */
final class BlobBatchEncoder {
  private static final int KEEP_BYTES = 256 << 10;

  private final LogWriter log;
  private final TableSettings settings;
  private final BlobFormat format;
  private final ByteWriter encoded = new ByteWriter(0);

  private final Map<Long, BlobReference> bySequence = new HashMap<>();
  private long blobBytes;

  /** What is neither a blob nor another write: headers, and the keys of the blobs. */
  private long framingBytes = FormatStamp.BYTES;

  BlobBatchEncoder(LogWriter log, TableSettings settings) {
    this.log = log;
    this.settings = settings;
    this.format = new BlobFormat(settings.compression());
  }

  /**
   * Whether to rewrite this batch with blobs. A huge batch is logged as it is, since there may be
   * no room for another copy of it. The limit also keeps a blob, which can be a little longer than
   * its value, within what a log may hold.
   */
  static boolean isFor(Batch batch, TableSettings settings) {
    return batch.largestValue() >= settings.minBlobBytes()
        && batch.length()
            <= Math.max(
                64 << 10, Math.min(Limits.VALUE_BYTES / 2, settings.sizes().memtableBytes() / 4));
  }

  /** Logs the batch, whose writes are numbered on from {@code sequence}. */
  void append(byte[] batch, long sequence) {
    int copied = 0;
    for (BatchReader write = new BatchReader(batch); write.next(); ) {
      sequence++;
      int skip = write.type().deadlineBytes();
      int length = write.valueLength() - skip;
      if (write.type().isInlinePut() && length >= settings.minBlobBytes()) {
        encoded.put(batch, copied, write.start() - copied);
        copied = write.valueFrom() + write.valueLength();
        int headerAt = encoded.length();
        encoded.putByte(ValueType.LOGGED_BLOB.code());
        encoded.putVarint(write.keyLength());
        encoded.put(batch, write.keyFrom(), write.keyLength());
        int lengthAt = encoded.extend(ByteWriter.PADDED_VARINT_BYTES);
        encoded.putLong(skip > 0 ? Bytes.getLong(batch, write.valueFrom()) : Deadlines.NEVER);
        int start = encoded.length();
        int checksum = format.encode(encoded, () -> {}, batch, write.valueFrom() + skip, length);
        int blobLength = encoded.length() - start;
        encoded.setPaddedVarint(lengthAt, Deadlines.BYTES + blobLength);
        bySequence.put(
            sequence,
            new BlobReference(
                log.number(), log.nextPayloadOffset() + start, blobLength, length, checksum));
        blobBytes += blobLength;
        framingBytes += start - headerAt;
      }
    }
    encoded.put(batch, copied, batch.length - copied);
    framingBytes += log.nextPayloadOffset() - log.length();
    log.append(encoded.array(), encoded.length());
    encoded.clear(KEEP_BYTES);
  }

  /** The log as a blob file, unless over a sixteenth of it would be garbage from the start. */
  @Nullable LoggedBlobs asBlobFile(Memtable memtable) {
    double garbageShare =
        1
            - (double) blobBytes / log.length()
            + (double) memtable.deadBytes(0) / Math.max(1, memtable.entryBytes());
    return 16 * garbageShare <= 1
        ? new LoggedBlobs(log, log.length() - framingBytes, settings.compression(), bySequence)
        : null;
  }
}
