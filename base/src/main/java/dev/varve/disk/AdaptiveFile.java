package dev.varve.disk;

import java.nio.file.Path;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;

/**
 * Reads through a mapping while the pages that are asked for are in memory, and positionally while
 * they are not.
 *
 * <p>A mapping saves a system call, about half a microsecond. But a page that it lacks makes the
 * kernel read a hundred KiB or more around it, where a positional read fetches one page. So mapping
 * pays only if fewer than about one read in 200 goes to the device. The size of the machine does
 * not tell that, since other processes take memory too. So this asks the kernel, for a random
 * sample of the reads, whether their pages are in memory.
 *
 * <p>A file is slow to notice that it is losing pages, since each fault brings the neighbouring
 * ones back, at the cost of other files' pages. So while more than about one read in 16 of all
 * files goes to the device, none is read through its mapping. The system call then hardly counts.
 */
final class AdaptiveFile implements ReadableFile {
  /** It goes back to the mapping after this many samples in a row were in memory. */
  private static final int RESIDENT_IN_A_ROW = 256;

  // Asking is a system call too.
  private static final int MAPPED_READS_PER_SAMPLE = 256;
  private static final int POSITIONAL_READS_PER_SAMPLE = 8;

  private static final int SAMPLES_AT_OPENING = 32;

  private static final int READS_PER_MISS = 16;
  private static final int MAX_READS_OWED = 4096;

  /**
   * How many more reads, of any file, must be positional. A read that misses adds {@link
   * #READS_PER_MISS}, and one that finds its page in memory takes 1 away. Racy like {@link
   * #residentInARow}, and not written while everything is in memory.
   */
  private static int positionalReadsOwed;

  private final MappedFile mapped;
  private final ReadableFile positional;

  /** Racy on purpose: either way of reading gives the same bytes. */
  private int residentInARow;

  AdaptiveFile(MappedFile mapped, ReadableFile positional) {
    this.mapped = mapped;
    this.positional = positional;
    boolean resident =
        IntStream.range(0, SAMPLES_AT_OPENING)
            .allMatch(i -> mapped.isResident(mapped.size() * i / SAMPLES_AT_OPENING));
    this.residentInARow = resident ? RESIDENT_IN_A_ROW : 0;
  }

  @Override
  public Path path() {
    return mapped.path();
  }

  @Override
  public long size() {
    return mapped.size();
  }

  @Override
  public boolean isMapped() {
    return residentInARow >= RESIDENT_IN_A_ROW && positionalReadsOwed == 0;
  }

  @Override
  public void read(long offset, byte[] target, int at, int length) {
    int readsPerSample = isMapped() ? MAPPED_READS_PER_SAMPLE : POSITIONAL_READS_PER_SAMPLE;
    if ((ThreadLocalRandom.current().nextInt() & (readsPerSample - 1)) == 0
        && offset >= 0
        && offset < size()) {
      sample(offset, readsPerSample);
    }
    if (isMapped()) {
      mapped.read(offset, target, at, length);
    } else {
      positional.read(offset, target, at, length);
    }
  }

  /** One sample stands for this many {@code reads}. */
  private void sample(long offset, int reads) {
    if (!mapped.isResident(offset)) {
      residentInARow = 0;
      owe(READS_PER_MISS * reads);
    } else if (!isMapped()) {
      residentInARow = Math.min(residentInARow + 1, RESIDENT_IN_A_ROW);
      owe(-reads);
    }
  }

  private static void owe(int reads) {
    positionalReadsOwed = Math.max(0, Math.min(MAX_READS_OWED, positionalReadsOwed + reads));
  }

  @Override
  public int touch(long offset) {
    return isMapped() ? mapped.touch(offset) : 0;
  }

  @Override
  public void close() {
    try (mapped) {
      positional.close();
    }
  }
}
