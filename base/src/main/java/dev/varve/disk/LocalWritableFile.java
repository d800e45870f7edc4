package dev.varve.disk;

import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/**
 * Writes through a stream and syncs through an asynchronous channel. An interrupt would close a
 * {@code FileChannel}, and the stream's own sync stops at the drive's cache on macOS. The channel
 * is open from the start, since Linux reports a failed write-back to the descriptors open at the
 * time.
 */
final class LocalWritableFile implements WritableFile {
  /** The stream copies each write to native memory first. */
  private static final int MAX_WRITE_BYTES = 256 << 10;

  private final Path path;
  private final FileOutputStream stream;
  private final AsynchronousFileChannel syncer;

  private LocalWritableFile(Path path, FileOutputStream stream, AsynchronousFileChannel syncer) {
    this.path = path;
    this.stream = stream;
    this.syncer = syncer;
  }

  static WritableFile create(Path path) {
    try {
      var syncer =
          AsynchronousFileChannel.open(path, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
      try {
        return new LocalWritableFile(path, new FileOutputStream(path.toFile()), syncer);
      } catch (IOException e) {
        syncer.close();
        throw e;
      }
    } catch (IOException e) {
      throw Failures.cannot("create", path, e);
    }
  }

  @Override
  public void append(byte[] bytes, int from, int length) {
    try {
      for (int done = 0; done < length; done += MAX_WRITE_BYTES) {
        stream.write(bytes, from + done, Math.min(length - done, MAX_WRITE_BYTES));
      }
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
      stream.close();
    } catch (IOException e) {
      throw Failures.cannot("close", path, e);
    }
  }
}
