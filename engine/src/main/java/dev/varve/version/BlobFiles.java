package dev.varve.version;

import static java.util.Objects.requireNonNull;

import dev.varve.base.BlobReference;
import dev.varve.disk.Failures;
import dev.varve.disk.ReadableFile;
import dev.varve.error.CorruptionException;
import dev.varve.manifest.StoreDirectory;
import dev.varve.sstable.blob.BlobFileInfo;
import dev.varve.sstable.blob.BlobFormat;
import dev.varve.wal.LogReader;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * The store's blob files. They hold the large values, and tables hold only references to those, so
 * a compaction moves 36 bytes where it would have rewritten the value. WiscKey (Lu et al., 2016)
 * calls this key-value separation.
 *
 * <p>The manifest has no list of blob files: each table names those that it refers to. So a blob
 * file lives exactly as long as some table does that names it, and a reader that holds a {@link
 * Version} can read all its blobs.
 */
public final class BlobFiles implements AutoCloseable {
  private static final class BlobFile {
    final BlobFileInfo info;
    final AtomicReference<@Nullable ReadableFile> opened = new AtomicReference<>();

    /** The tables that name it, and the flush or compaction that is making it. */
    final AtomicInteger references = new AtomicInteger();

    BlobFile(BlobFileInfo info) {
      this.info = info;
    }
  }

  private final StoreDirectory directory;
  private final Map<Long, BlobFile> files = new ConcurrentHashMap<>();
  private final Set<Long> obsolete = ConcurrentHashMap.newKeySet();

  BlobFiles(StoreDirectory directory) {
    this.directory = directory;
  }

  /** Adds a reference to a finished file. Returns whether that is its only one. */
  public boolean retain(BlobFileInfo info) {
    return files
            .computeIfAbsent(info.number(), number -> new BlobFile(info))
            .references
            .incrementAndGet()
        == 1;
  }

  /** Takes a reference away. After the last, {@link #deleteObsolete} deletes the file. */
  public void release(long number) {
    BlobFile file = files.get(number);
    if (file != null && file.references.decrementAndGet() == 0) {
      files.remove(number);
      close(file);
      obsolete.add(number);
    }
  }

  /** False if a file could not be deleted. It is tried again the next time. */
  public boolean deleteObsolete() {
    obsolete.removeIf(number -> directory.discard(directory.blob(number)));
    return obsolete.isEmpty();
  }

  Set<Long> numbers() {
    return files.keySet();
  }

  public BlobFileInfo info(long number) {
    return find(number).info;
  }

  private BlobFile find(long number) {
    BlobFile file = files.get(number);
    if (file == null) {
      throw new CorruptionException(directory.blob(number), "a table refers to it");
    }
    return file;
  }

  /** Reads a value. A blob is long enough for a system call not to matter, so no file is mapped. */
  public byte[] read(BlobReference reference) {
    return BlobFormat.read(opened(reference.file()), reference);
  }

  /** Checks that a reference leads to its blob, in a file that has been verified. */
  public void checkReference(BlobReference reference) {
    BlobFormat.checkReference(opened(reference.file()), reference);
  }

  private ReadableFile opened(long number) {
    BlobFile file = find(number);
    if (file.opened.get() == null) {
      ReadableFile fresh = openChecked(file.info);
      if (!file.opened.compareAndSet(null, fresh)) {
        fresh.close(); // Another reader was faster.
      }
    }
    return requireNonNull(file.opened.get());
  }

  /**
   * Opens a file for the caller, and checks its size and its stamp. One that was a log has a log's.
   */
  public ReadableFile openChecked(BlobFileInfo info) {
    ReadableFile file = open(info);
    try {
      (LogReader.STAMP.isAt(file, 0) ? LogReader.STAMP : BlobFormat.STAMP).check(file, 0);
      return file;
    } catch (RuntimeException | Error e) {
      file.close();
      throw e;
    }
  }

  /** The same, but it reads nothing. */
  ReadableFile open(BlobFileInfo info) {
    return directory.openListed(directory.blob(info.number()), info.bytes(), false);
  }

  private static void close(BlobFile file) {
    ReadableFile open = file.opened.getAndSet(null);
    if (open != null) {
      Failures.warnOnly(open::close); // Nothing was written through it.
    }
  }

  @Override
  public void close() {
    files.values().forEach(BlobFiles::close);
  }
}
