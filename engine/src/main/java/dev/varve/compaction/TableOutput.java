package dev.varve.compaction;

import dev.varve.base.BlobReference;
import dev.varve.base.ByteWriter;
import dev.varve.base.Deadlines;
import dev.varve.base.FormatStamp;
import dev.varve.base.InternalCursor;
import dev.varve.base.SingleEntryCursor;
import dev.varve.base.Trailer;
import dev.varve.base.ValueType;
import dev.varve.disk.WritableFile;
import dev.varve.manifest.StoreDirectory;
import dev.varve.sstable.TableProperties;
import dev.varve.sstable.TableWriter;
import dev.varve.sstable.blob.BlobFileInfo;
import dev.varve.sstable.blob.BlobFormat;
import dev.varve.sstable.block.CompressionType;
import dev.varve.version.TableCache;
import dev.varve.version.TableFile;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * One table on its way to the disk, with the blob file that takes its large values. Closing it
 * before it is finished deletes both. For one thread at a time.
 */
final class TableOutput implements AutoCloseable {
  private static final int BLOB_WRITE_BYTES = 64 << 10;

  private final TableCache tables;
  private final StoreDirectory directory;
  private final long number;
  private final CompressionType compression;
  private final int minBlobBytes;
  private final LongPredicate relocated;
  private final WritableFile file;
  private final TableWriter table;
  private final SingleEntryCursor reference = new SingleEntryCursor();
  private @Nullable BlobFileWriter blobs;
  private boolean finished;

  /** {@code relocated} names the blob files whose values are to move into this table's. */
  TableOutput(
      TableCache tables,
      long number,
      TableSettings settings,
      double filterBitsPerKey,
      LongPredicate relocated) {
    this.tables = tables;
    this.directory = tables.directory();
    this.number = number;
    this.compression = settings.compression();
    this.minBlobBytes = settings.minBlobBytes();
    this.relocated = relocated;
    this.file = directory.disk().create(directory.table(number));
    try {
      this.table = new TableWriter(file, settings.optionsFor(filterBitsPerKey));
    } catch (OutOfMemoryError e) {
      file.close();
      throw e;
    }
  }

  /** For its size so far, and for range tombstones. */
  TableWriter table() {
    return table;
  }

  /** As {@link TableWriter#add(InternalCursor, boolean)}. */
  void add(InternalCursor entry, boolean rangeDeleted) {
    ValueType type = Trailer.type(entry.trailer());
    int skip = type.deadlineBytes();
    if (entry.valueLength() - skip >= minBlobBytes && type.isInlinePut()) {
      addAsBlob(
          entry, entry.value(), entry.valueFrom() + skip, entry.valueLength() - skip, rangeDeleted);
    } else if (type == ValueType.BLOB_REFERENCE && relocated.test(BlobReference.of(entry).file())) {
      byte[] value = tables.blobs().read(BlobReference.of(entry));
      addAsBlob(entry, value, 0, value.length, rangeDeleted);
    } else {
      table.add(entry, rangeDeleted);
    }
  }

  private void addAsBlob(
      InternalCursor entry, byte[] value, int from, int length, boolean rangeDeleted) {
    if (blobs == null) {
      blobs = new BlobFileWriter();
    }
    BlobReference blob = blobs.add(value, from, length);
    byte[] stored = blob.encode(Deadlines.of(entry));
    long trailer = Trailer.of(Trailer.sequence(entry.trailer()), ValueType.BLOB_REFERENCE);
    table.add(
        reference.set(trailer, entry.key(), 0, entry.keyLength(), stored, 0, stored.length),
        rangeDeleted);
    table.addBlobBytes(blob.length());
  }

  /** Syncs both files, and returns the table, which no manifest lists yet. It must not be empty. */
  TableFile finish(long epoch) {
    BlobFileInfo own = blobs == null ? null : blobs.finish();
    TableProperties properties =
        table.finish(
            blobFile -> own != null && blobFile == number ? own : tables.blobs().info(blobFile));
    file.sync();
    file.close();
    TableFile written = tables.add(number, epoch, table.fileBytes(), properties);
    finished = true;
    try {
      tables.open(written); // No manifest may list a table that does not open.
    } catch (RuntimeException | Error e) {
      tables.delete(written);
      throw e;
    }
    return written;
  }

  @Override
  @SuppressWarnings("try") // The resource is only there to be closed.
  public void close() {
    if (!finished) {
      try (file;
          WritableFile blobFile = blobs == null ? null : blobs.out) {
        finished = true;
      } finally {
        directory.discard(directory.table(number));
        if (blobs != null) {
          directory.discard(directory.blob(number));
        }
      }
    }
  }

  private final class BlobFileWriter {
    private final BlobFormat format = new BlobFormat(compression);
    private final ByteWriter buffer = new ByteWriter(FormatStamp.BYTES);
    private final WritableFile out;
    private long written;

    BlobFileWriter() {
      buffer.put(BlobFormat.STAMP.encode());
      out = directory.disk().create(directory.blob(number));
    }

    BlobReference add(byte[] value, int from, int length) {
      long offset = written + buffer.length();
      int checksum = format.encode(buffer, () -> flush(BLOB_WRITE_BYTES), value, from, length);
      return new BlobReference(
          number, offset, (int) (written + buffer.length() - offset), length, checksum);
    }

    private void flush(int atLeast) {
      if (buffer.length() >= atLeast) {
        out.append(buffer.array(), 0, buffer.length());
        written += buffer.length();
        buffer.truncate(0);
      }
    }

    BlobFileInfo finish() {
      flush(1);
      out.sync();
      out.close();
      return new BlobFileInfo(number, written, written - FormatStamp.BYTES, compression);
    }
  }
}
