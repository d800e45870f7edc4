package dev.varve.disk;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Reads with a system call each time, through a channel that is opened on demand.
 *
 * <p>The channel may be closed under a reader at any moment: by an interrupt of any thread that is
 * reading it, or by {@link Descriptors} to make room. The reader then opens another and goes on.
 */
final class PositionalFile implements ReadableFile {
  /** The JDK keeps, for each thread, a direct buffer as large as its largest read. */
  private static final int MAX_READ_BYTES = 64 << 10;

  private final Path path;
  private final long size;
  private final AtomicReference<@Nullable FileChannel> channel = new AtomicReference<>();

  PositionalFile(Path path, long size) {
    this.path = path;
    this.size = size;
  }

  @Override
  public Path path() {
    return path;
  }

  @Override
  public long size() {
    return size;
  }

  @Override
  public boolean isMapped() {
    return false;
  }

  @Override
  public void read(long offset, byte[] target, int at, int length) {
    boolean interrupted = false;
    try {
      for (int done = 0; done < length; ) {
        interrupted |= Thread.interrupted();
        int count = Math.min(length - done, MAX_READ_BYTES);
        done += readSome(offset + done, ByteBuffer.wrap(target, at + done, count));
      }
    } catch (IOException e) {
      throw Failures.cannot("read offset " + offset + " of", path, e);
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private int readSome(long offset, ByteBuffer target) throws IOException {
    try {
      int count = openChannel().read(target, offset);
      if (count < 0) {
        throw Failures.cutShort(path, offset);
      }
      return count;
    } catch (ClosedChannelException e) {
      return 0;
    }
  }

  private FileChannel openChannel() throws IOException {
    while (true) {
      FileChannel known = channel.get();
      if (known != null && known.isOpen()) {
        return known;
      }
      FileChannel fresh = Descriptors.open(() -> FileChannel.open(path, StandardOpenOption.READ));
      if (channel.compareAndSet(known, fresh)) {
        if (known != null) {
          Descriptors.remove(known);
        }
        Descriptors.add(fresh);
        return fresh;
      }
      fresh.close();
    }
  }

  @Override
  public void close() {
    FileChannel last = channel.getAndSet(null);
    try {
      if (last != null) {
        Descriptors.remove(last);
        last.close();
      }
    } catch (IOException e) {
      throw Failures.cannot("close", path, e);
    }
  }
}
