package dev.varve.testkit;

import dev.varve.util.Bytes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Random;
import org.jspecify.annotations.Nullable;

/** The contents of a simulated file, and which of them would survive a loss of power. */
final class Inode {
  /** Far smaller than a real page, so that small files have many ways to tear. */
  private static final int PAGE_BYTES = 48;

  private byte[] bytes = Bytes.empty();
  private int length;
  private int syncedLength;

  /** Bytes whose sync failed. The kernel calls them clean, so no later sync writes them. */
  private final BitSet doubtful = new BitSet();

  /** What the file held before it was emptied, until that is synced. */
  private @Nullable Inode beforeTruncation;

  /** The start of the file as it was before each overwrite that has not been synced. */
  private final List<byte[]> earlierHeads = new ArrayList<>();

  /** How many of those a failed sync has left in doubt for good. */
  private int doubtfulHeads;

  static Inode durable(byte[] contents) {
    Inode inode = new Inode();
    inode.append(contents, 0, contents.length);
    inode.sync();
    return inode;
  }

  int length() {
    return length;
  }

  byte[] contents() {
    return Arrays.copyOf(bytes, length);
  }

  void read(int offset, byte[] target, int at, int count) {
    System.arraycopy(bytes, offset, target, at, count);
  }

  void append(byte[] source, int from, int count) {
    if (length + count > bytes.length) {
      bytes = Arrays.copyOf(bytes, 2 * length + count);
    }
    System.arraycopy(source, from, bytes, length, count);
    length += count;
  }

  void overwrite(int offset, byte[] source) {
    earlierHeads.add(Arrays.copyOf(bytes, offset + source.length));
    System.arraycopy(source, 0, bytes, offset, source.length);
  }

  void truncate() {
    beforeTruncation = copy();
    length = 0;
    syncedLength = 0;
    doubtful.clear();
    earlierHeads.clear();
    doubtfulHeads = 0;
  }

  void sync() {
    syncedLength = length;
    beforeTruncation = null;
    earlierHeads.subList(doubtfulHeads, earlierHeads.size()).clear();
  }

  void failSync() {
    doubtful.set(syncedLength, length);
    doubtfulHeads = earlierHeads.size();
  }

  Inode copy() {
    Inode copy = new Inode();
    copy.append(bytes, 0, length);
    copy.syncedLength = syncedLength;
    copy.doubtful.or(doubtful);
    copy.beforeTruncation = beforeTruncation;
    copy.earlierHeads.addAll(earlierHeads);
    copy.doubtfulHeads = doubtfulHeads;
    return copy;
  }

  /**
   * Keeps what was synced; keeps, drops or tears each other page; and may lose the file's growth.
   */
  Inode afterPowerLoss(Random random) {
    if (beforeTruncation != null && random.nextBoolean()) {
      return beforeTruncation.afterPowerLoss(random);
    }
    int kept = random.nextBoolean() ? length : random.nextInt(syncedLength, length + 1);
    byte[] survivor = Arrays.copyOf(bytes, kept);
    if (!earlierHeads.isEmpty() && random.nextBoolean()) {
      byte[] head = earlierHeads.get(random.nextInt(earlierHeads.size()));
      System.arraycopy(head, 0, survivor, 0, Math.min(head.length, kept));
    }
    // Some crashes are gentle, or long tails would never survive whole.
    double harm = new double[] {0, 0.1, 0.7}[random.nextInt(3)];
    int firstAtRisk = doubtful.isEmpty() ? syncedLength : doubtful.nextSetBit(0);
    for (int page = firstAtRisk - firstAtRisk % PAGE_BYTES; page < kept; page += PAGE_BYTES) {
      if (random.nextDouble() < harm) {
        int from = random.nextBoolean() ? page : page + random.nextInt(PAGE_BYTES);
        boolean zeros = random.nextBoolean();
        for (int i = from; i < Math.min(kept, page + PAGE_BYTES); i++) {
          if (i >= syncedLength || doubtful.get(i)) {
            survivor[i] = zeros ? 0 : (byte) random.nextInt();
          }
        }
      }
    }
    return durable(survivor);
  }
}
