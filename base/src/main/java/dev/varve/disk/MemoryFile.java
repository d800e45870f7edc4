package dev.varve.disk;

import java.nio.file.Path;
import java.util.List;
import java.util.Objects;

/** The first {@code size} bytes of some arrays of one length, as a file. */
record MemoryFile(Path path, List<byte[]> pages, long size) implements ReadableFile {
  @Override
  public boolean isMapped() {
    return true;
  }

  @Override
  public void read(long offset, byte[] target, int at, int length) {
    Objects.checkFromIndexSize(offset, length, size);
    for (int done = 0, count; done < length; done += count) {
      int pageBytes = pages.get(0).length;
      int from = (int) ((offset + done) % pageBytes);
      count = Math.min(length - done, pageBytes - from);
      System.arraycopy(
          pages.get((int) ((offset + done) / pageBytes)), from, target, at + done, count);
    }
  }

  @Override
  public void close() {}
}
