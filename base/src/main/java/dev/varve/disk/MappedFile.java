package dev.varve.disk;

import dev.varve.util.Bytes;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Reads by copying out of a memory mapping. It holds no descriptor. */
final class MappedFile implements ReadableFile {
  private final Path path;
  private final Mapping mapping;
  private final MappedByteBuffer buffer;
  private final boolean pinned;
  private final AtomicBoolean closed = new AtomicBoolean();

  private MappedFile(Path path, Mapping mapping, boolean pinned) {
    this.pinned = pinned;
    this.path = path;
    this.mapping = mapping;
    this.buffer = mapping.buffer();
  }

  /** Null if the file cannot be mapped, or if the JVM's stores have mapped all that they may. */
  static @Nullable ReadableFile tryOpen(Path path, long size, boolean pinned) {
    boolean mappable = size > 0 && size <= Integer.MAX_VALUE - Long.BYTES && Mapping.isSupported();
    if (!mappable || !MappingBudget.tryReserve(size)) {
      return null;
    }
    ReadableFile file = null;
    try {
      file = new MappedFile(path, Mapping.of(path, false, 0, size), pinned);
    } catch (IOException | UnsupportedOperationException e) {
      // If the cause is more than the mapping, a positional read will meet it and say so.
      if (e.getCause() instanceof OutOfMemoryError) {
        MappingBudget.backOff();
      }
    } finally {
      if (file == null) {
        MappingBudget.release(size);
      }
    }
    return file;
  }

  @Override
  public Path path() {
    return path;
  }

  @Override
  public long size() {
    return buffer.capacity();
  }

  @Override
  public boolean isMapped() {
    return true;
  }

  @Override
  public void read(long offset, byte[] target, int at, int length) {
    if (offset < 0 || offset > size() - length) {
      throw Failures.cutShort(path, offset);
    }
    try {
      copy((int) offset, target, at, length);
    } catch (InternalError e) {
      throw Failures.cutShort(path, offset);
    }
  }

  // If the file is truncated or the device fails, a bulk get kills the JVM. Single loads throw.
  private void copy(int from, byte[] target, int at, int length) {
    ByteBuffer source = buffer;
    if (length < Long.BYTES) {
      for (int i = 0; i < length; i++) {
        target[at + i] = source.get(from + i);
      }
      return;
    }
    int last = length - Long.BYTES;
    for (int i = 0; i < last; i += Long.BYTES) {
      Bytes.putLong(target, at + i, source.getLong(from + i));
    }
    Bytes.putLong(target, at + last, source.getLong(from + last));
  }

  @Override
  public int touch(long offset) {
    return offset >= 0 && offset < size() ? buffer.get((int) offset) : 0;
  }

  /** Whether the page at this offset is in the page cache. True if the system will not say. */
  boolean isResident(long offset) {
    try {
      return buffer.slice((int) offset, 1).isLoaded();
    } catch (Exception e) {
      return true; // The native code throws an IOException that it does not declare.
    }
  }

  /**
   * Linux calls every page resident unless the process owns the file or may write it, so that one
   * user cannot watch what another reads.
   */
  private boolean isResidencyHidden() throws IOException {
    return LocalDisk.LINUX
        && !Files.isWritable(path)
        && !Files.getOwner(path).equals(Files.getOwner(Path.of("/proc/self")));
  }

  /** Windows cannot say what is resident. */
  @Override
  public ReadableFile adaptive() {
    if (LocalDisk.WINDOWS || (pinned && !PinnedFile.isWithinBudget())) {
      return this;
    }
    try {
      boolean hidden = isResidencyHidden();
      ReadableFile positional = pinned ? new PinnedFile(path) : new PositionalFile(path, size());
      if (hidden) {
        close(); // A needless system call costs far less than a fault on a page that is not there.
        return positional;
      }
      return new AdaptiveFile(this, positional);
    } catch (IOException e) {
      return this; // The file has been deleted since it was mapped.
    }
  }

  @Override
  public void close() {
    if (!closed.getAndSet(true)) {
      MappingBudget.release(size());
      mapping.unmap();
    }
  }
}
