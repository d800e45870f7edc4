package dev.varve.flink;

import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.flink.core.fs.FSDataInputStream;
import org.apache.flink.runtime.state.KeyGroupsStateHandle;

/**
 * A part of a savepoint that is read through a buffer. Flink's reader takes each length a byte at a
 * time, which on a local file costs ten system calls for each entry.
 */
final class BufferedSavepointHandle extends KeyGroupsStateHandle {
  private static final long serialVersionUID = 1;

  BufferedSavepointHandle(KeyGroupsStateHandle part) {
    super(part.getGroupRangeOffsets(), part.getDelegateStateHandle());
  }

  @Override
  public FSDataInputStream openInputStream() throws IOException {
    return new Input(super.openInputStream());
  }

  private static final class Input extends FSDataInputStream {
    private final FSDataInputStream file;

    /** The bytes that end at the file's position. */
    private final ByteBuffer buffer = ByteBuffer.allocate(64 << 10).limit(0);

    Input(FSDataInputStream file) {
      this.file = file;
    }

    @Override
    public long getPos() throws IOException {
      return file.getPos() - buffer.remaining();
    }

    /** The next key group often starts in the buffer, and a remote file is slow to go back. */
    @Override
    public void seek(long position) throws IOException {
      long inBuffer = position - (file.getPos() - buffer.limit());
      if (inBuffer >= 0 && inBuffer <= buffer.limit()) {
        buffer.position((int) inBuffer);
      } else {
        file.seek(position);
        buffer.limit(0);
      }
    }

    @Override
    public int read() throws IOException {
      return fill() ? Byte.toUnsignedInt(buffer.get()) : -1;
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
      if (length > 0 && !fill()) {
        return -1;
      }
      int count = Math.min(length, buffer.remaining());
      buffer.get(into, offset, count);
      return count;
    }

    /** Returns false at the end of the file. */
    private boolean fill() throws IOException {
      if (!buffer.hasRemaining()) {
        int count = file.read(buffer.array());
        buffer.position(0).limit(Math.max(0, count));
      }
      return buffer.hasRemaining();
    }

    @Override
    public void close() throws IOException {
      file.close();
    }
  }
}
