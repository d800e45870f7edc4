package dev.varve.bench.harness;

import java.io.IOException;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** What Linux can say about a process's I/O, and its page cache. */
public final class Kernel {
  private static final Path IO = Path.of("/proc/self/io");
  private static final int PAGE_BYTES = 4096;
  private static final int WINDOW_BYTES = 1 << 30;

  private Kernel() {}

  public static boolean countsIo() {
    return Files.exists(IO);
  }

  /** The bytes that this process has passed to write calls. */
  public static double bytesWritten() throws IOException {
    return counter(IO, "wchar:");
  }

  /** The bytes that the kernel has fetched from storage for this process. */
  public static double bytesFetched() throws IOException {
    return counter(IO, "read_bytes:");
  }

  /** The memory that programs and the page cache can still have. */
  static double availableBytes() throws IOException {
    return 1024 * counter(Path.of("/proc/meminfo"), "MemAvailable:");
  }

  private static double counter(Path file, String label) throws IOException {
    return !countsIo()
        ? Double.NaN
        : Files.readAllLines(file).stream()
            .filter(line -> line.startsWith(label))
            .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
            .sum();
  }

  /** Drops a closed store's files from the page cache, and checks that every page is gone. */
  public static void evict(Path store) throws IOException, InterruptedException {
    for (Path file : Stores.files(store)) {
      try (FileChannel channel = FileChannel.open(file, StandardOpenOption.READ)) {
        channel.force(true);
        // Java has no fadvise; GNU dd does, and needs no privileges for it.
        int exit =
            new ProcessBuilder("dd", "if=" + file, "iflag=nocache", "count=0", "status=none")
                .start()
                .waitFor();
        long resident = residentPages(channel);
        if (exit != 0 || resident > 0) {
          throw new IOException(
              "%s pages of %s stay in memory; cold reads need Linux, GNU dd and a --dir on a real disk"
                  .formatted(resident, file));
        }
      }
    }
  }

  private static long residentPages(FileChannel channel) throws IOException {
    long pages = 0;
    for (long start = 0; start < channel.size(); start += WINDOW_BYTES) {
      int length = (int) Math.min(WINDOW_BYTES, channel.size() - start);
      MappedByteBuffer window = channel.map(FileChannel.MapMode.READ_ONLY, start, length);
      for (int at = 0; at < length; at += PAGE_BYTES) {
        pages += window.slice(at, 1).isLoaded() ? 1 : 0;
      }
    }
    return pages;
  }
}
