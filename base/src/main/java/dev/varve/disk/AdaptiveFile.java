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
 */
final class AdaptiveFile implements ReadableFile {
  /** It goes back to the mapping after this many samples in a row were in memory. */
  private static final int RESIDENT_IN_A_ROW = 256;

  // Asking is a system call too.
  private static final int MAPPED_READS_PER_SAMPLE = 256;
  private static final int POSITIONAL_READS_PER_SAMPLE = 8;

  private static final int SAMPLES_AT_OPENING = 32;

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
    return residentInARow >= RESIDENT_IN_A_ROW;
  }

  @Override
  public void read(long offset, byte[] target, int at, int length) {
    int readsPerSample = isMapped() ? MAPPED_READS_PER_SAMPLE : POSITIONAL_READS_PER_SAMPLE;
    if ((ThreadLocalRandom.current().nextInt() & (readsPerSample - 1)) == 0
        && offset >= 0
        && offset < size()) {
      sample(offset);
    }
    if (isMapped()) {
      mapped.read(offset, target, at, length);
    } else {
      positional.read(offset, target, at, length);
    }
  }

  private void sample(long offset) {
    if (!mapped.isResident(offset)) {
      residentInARow = 0;
    } else if (!isMapped()) {
      residentInARow++;
    }
  }

  @Override
  public void raiseLateFault() {
    mapped.raiseLateFault();
  }

  @Override
  public void close() {
    try (mapped) {
      positional.close();
    }
  }
}
