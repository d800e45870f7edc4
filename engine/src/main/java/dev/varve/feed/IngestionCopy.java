package dev.varve.feed;

import dev.varve.base.BlobReference;
import dev.varve.base.Deadlines;
import dev.varve.base.Direction;
import dev.varve.base.InternalCursor;
import dev.varve.base.KeySpan;
import dev.varve.base.StoredKey;
import dev.varve.base.Trailer;
import dev.varve.base.ValueType;
import dev.varve.sstable.ReadPattern;
import dev.varve.version.BlobFiles;
import dev.varve.version.RunCursor;
import dev.varve.version.TableFile;
import dev.varve.wal.BatchWriter;
import java.util.Arrays;
import java.util.List;

/**
 * The entries in which the {@link Outbox} keeps an ingestion: its chunks, and then its header. It
 * reads the ingested tables as it goes, and holds one chunk at a time. It can only be walked once,
 * from the start.
 */
final class IngestionCopy extends InternalCursor {
  /** Encodes the header, once the number and the size of the chunks are known. */
  interface HeadEncoder {
    byte[] encode(int chunks, long bytes);
  }

  private final BlobFiles blobs;
  private final long sequence;
  private final HeadEncoder head;
  private final InternalCursor source;
  private final BatchWriter chunk = BatchWriter.forRecord(Outbox.CHUNK_BYTES);

  /** The names of new keyspaces sort last, but a reader should meet them before their keys. */
  private boolean inNames = true;

  private boolean hasEntry;
  private boolean gaveHead;
  private int chunks;
  private long bytes;

  IngestionCopy(List<TableFile> run, BlobFiles blobs, long sequence, HeadEncoder head) {
    this.blobs = blobs;
    this.sequence = sequence;
    this.head = head;
    this.source =
        new RunCursor(run, table -> false, Direction.FORWARD, ReadPattern.once(1, Long.MAX_VALUE));
  }

  @Override
  public boolean seek(byte[] bound) {
    hasEntry = isWanted(source.seek(KeySpan.NAMES.start()));
    return next();
  }

  /** Whether the source is on an entry to copy. After the names, it goes back to the other keys. */
  private boolean isWanted(boolean more) {
    byte[] end = inNames ? KeySpan.NAMES.end() : KeySpan.NAMES.start();
    if (more && source.compareKey(end, end.length) < 0) {
      return true;
    } else if (inNames) {
      inNames = false;
      return isWanted(source.seek(KeySpan.ALL.start()));
    }
    return false;
  }

  @Override
  public boolean next() {
    if (hasEntry) {
      for (; hasEntry && chunk.bytes() < Outbox.CHUNK_BYTES; hasEntry = isWanted(source.next())) {
        byte[] stored = source.copyKey();
        chunk.add(
            StoredKey.keyspace(stored),
            StoredKey.userKey(stored),
            valueOfSource(),
            Deadlines.of(source));
      }
      bytes += chunk.bytes();
      set(FeedKeys.chunk(sequence, ++chunks), chunk.toArray());
      chunk.clear();
      return true;
    } else if (!gaveHead) {
      gaveHead = true;
      set(FeedKeys.header(sequence), head.encode(chunks, bytes));
      return true;
    }
    return false;
  }

  private byte[] valueOfSource() {
    ValueType type = Trailer.type(source.trailer());
    return type == ValueType.BLOB_REFERENCE
        ? blobs.read(BlobReference.of(source))
        : Arrays.copyOfRange(
            source.value(),
            source.valueFrom() + type.deadlineBytes(),
            source.valueFrom() + source.valueLength());
  }

  private void set(byte[] feedKey, byte[] newValue) {
    byte[] stored = StoredKey.of(StoredKey.NAMES_KEYSPACE, feedKey);
    setKey(0, stored, 0, stored.length);
    trailer = Trailer.of(0, ValueType.PUT); // The run gets its sequence number when it commits.
    value = newValue;
    valueFrom = 0;
    valueLength = newValue.length;
  }
}
