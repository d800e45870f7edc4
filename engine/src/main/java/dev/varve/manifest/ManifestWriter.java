package dev.varve.manifest;

import static java.util.Objects.requireNonNull;

import dev.varve.base.ByteWriter;
import dev.varve.base.FormatStamp;
import dev.varve.disk.Failures;
import dev.varve.disk.WritableFile;
import dev.varve.error.VarveException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Commits edits to the {@link Manifest}. For one thread at a time.
 *
 * <p>A commit appends its edit, so it costs what changed. When more than half of the file is
 * history, a commit writes the whole state to a new file instead and renames that into place. So
 * does the first commit, and the first after a failure, since nothing may be built on bytes that
 * are not known to be durable.
 */
public final class ManifestWriter implements AutoCloseable {
  /**
   * Obsolete edits may always take this much, or a small manifest would be rewritten constantly.
   */
  private static final int SLACK_BYTES = 2048;

  private final StoreDirectory directory;
  private final Consumer<Duration> pause;

  /** Null unless the file on disk is known to hold exactly the commits so far. */
  private @Nullable WritableFile file;

  private long length;
  private long replaceNotBefore;

  public ManifestWriter(StoreDirectory directory, Consumer<Duration> pause) {
    this.directory = directory;
    this.pause = pause;
  }

  /**
   * Makes an edit durable. If this throws, the edit may or may not have been committed, and the
   * caller must {@link #close} this writer.
   *
   * @param wholeState the store after the edit
   * @param wholeBytes about the size of that
   */
  public void commit(VersionEdit edit, Supplier<VersionEdit> wholeState, long wholeBytes) {
    // The directory entries of new tables and logs must be durable before an edit lists them.
    directory.sync();
    if (file == null) {
      replace(wholeState.get(), false);
    } else if (length < Math.max(replaceNotBefore, 2 * wholeBytes + SLACK_BYTES)
        || !replace(wholeState.get(), true)) {
      append(edit);
    }
  }

  private void append(VersionEdit edit) {
    WritableFile out = requireNonNull(file);
    byte[] record = Manifest.encodeRecord(edit, length);
    out.append(record, 0, record.length);
    out.sync();
    length += record.length;
    out.overwrite(FormatStamp.BYTES, Manifest.encodeHeader(length));
    out.sync();
  }

  /**
   * Replaces the manifest by a new file that holds the whole state. If the replacement is {@code
   * optional} and the rename is refused, reopens the old file and returns false.
   */
  private boolean replace(VersionEdit wholeState, boolean optional) {
    Path current = directory.file(StoreDirectory.MANIFEST);
    Path fresh = directory.file(StoreDirectory.NEW_MANIFEST);
    byte[] record = Manifest.encodeRecord(wholeState, Manifest.HEADER_BYTES);
    ByteWriter header = new ByteWriter(Manifest.HEADER_BYTES);
    header.put(Manifest.STAMP.encode());
    header.put(Manifest.encodeHeader((long) Manifest.HEADER_BYTES + record.length));
    try (WritableFile out = directory.disk().create(fresh)) {
      out.append(header.array(), 0, header.length());
      out.append(record, 0, record.length);
      out.sync();
    }

    close(); // Windows does not replace a file that is open.
    boolean renamed = rename(fresh, current, optional);
    file = directory.disk().openToAppend(current);
    if (!renamed) {
      directory.discard(fresh);
      replaceNotBefore = 2 * length;
      return false;
    }
    length = (long) Manifest.HEADER_BYTES + record.length;
    replaceNotBefore = 0;
    directory.sync();
    file.sync(); // Where a directory cannot be synced, this is what makes the rename durable.
    return true;
  }

  private boolean rename(Path source, Path target, boolean optional) {
    try {
      if (optional) {
        directory.disk().rename(source, target);
      } else {
        directory.rename(source, target, pause);
      }
      return true;
    } catch (VarveException e) {
      if (!optional || !directory.disk().exists(source)) {
        throw e;
      }
      return false;
    }
  }

  /** Every commit has been synced, so a failure to close loses nothing. */
  @Override
  public void close() {
    WritableFile last = file;
    file = null;
    if (last != null) {
      Failures.warnOnly(last::close);
    }
  }
}
