package dev.varve.disk;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.file.Path;

/**
 * Writes through a {@code RandomAccessFile} and syncs through an asynchronous channel. An interrupt
 * would close a {@code FileChannel}, and the file's own sync stops at the drive's cache on macOS.
 * The channel is open from the start, since Linux reports a failed write-back to the descriptors
 * open at the time.
 */
final class LocalWritableFile implements WritableFile {
  /** The JDK copies each write to native memory first. */
  private static final int MAX_WRITE_BYTES = 256 << 10;

  private final Path path;
  private final RandomAccessFile file;
  private final AsynchronousFileChannel syncer;

  private LocalWritableFile(Path path, RandomAccessFile file, AsynchronousFileChannel syncer) {
    this.path = path;
    this.file = file;
    this.syncer = syncer;
  }

  /** Positions the file at its end, after creating or emptying it if {@code create} is set. */
  static LocalWritableFile open(Path path, boolean create) {
    try {
      return Descriptors.open(() -> openBoth(path, create));
    } catch (IOException e) {
      throw Failures.cannot(create ? "create" : "open", path, e);
    }
  }

  @SuppressWarnings("try") // The resources are only there to be closed.
  private static LocalWritableFile openBoth(Path path, boolean create) throws IOException {
    AsynchronousFileChannel syncer =
        create
            ? AsynchronousFileChannel.open(path, CREATE, TRUNCATE_EXISTING, WRITE)
            : AsynchronousFileChannel.open(path, WRITE);
    RandomAccessFile file = null;
    try {
      file = new RandomAccessFile(path.toFile(), "rw");
      file.seek(file.length());
      return new LocalWritableFile(path, file, syncer);
    } catch (IOException | RuntimeException | Error e) {
      try (syncer;
          var opened = file) {
        throw e;
      }
    }
  }

  @Override
  public void overwrite(int offset, byte[] bytes) {
    try {
      long end = file.getFilePointer();
      file.seek(offset);
      file.write(bytes);
      file.seek(end);
    } catch (IOException e) {
      throw Failures.cannot("write", path, e);
    }
  }

  @Override
  public void append(byte[] bytes, int from, int length) {
    try {
      for (int done = 0; done < length; done += MAX_WRITE_BYTES) {
        file.write(bytes, from + done, Math.min(length - done, MAX_WRITE_BYTES));
      }
    } catch (IOException e) {
      throw Failures.cannot("write", path, e);
    }
  }

  /** Makes the next append go to this offset. */
  void seek(long offset) {
    try {
      file.seek(offset);
    } catch (IOException e) {
      throw Failures.cannot("write", path, e);
    }
  }

  @Override
  public void sync() {
    try {
      syncer.force(false);
    } catch (IOException e) {
      throw Failures.cannot("sync", path, e);
    }
  }

  @Override
  public void close() {
    try (syncer) {
      file.close();
    } catch (IOException e) {
      throw Failures.cannot("close", path, e);
    }
  }
}
