package dev.varve.compaction;

import dev.varve.version.BlobFileUsage;
import dev.varve.version.TableFile;
import dev.varve.version.Version;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.LongPredicate;

/**
 * Chooses the blob files to collect. A blob becomes garbage when compaction drops the reference to
 * it, and a file goes by itself once all its blobs are. Collecting gets the space back sooner: the
 * tables that still refer to the file are rewritten, and their blobs with them.
 *
 * <p>That rewrites values which might soon have died too. So under writes it waits until half of
 * all the blob files' bytes are garbage. When writes pause, an eighth of any file is enough. A
 * manual compaction promises that what was deleted is gone, so it takes any.
 */
final class BlobGarbage {
  /** No more than this many bytes of tables are rewritten for each byte of garbage. */
  private static final int MAX_TABLE_BYTES_PER_BYTE = 8;

  /** How much garbage is worth collecting. */
  enum Eagerness {
    BUSY,
    IDLE,
    MANUAL
  }

  private BlobGarbage() {}

  /**
   * The numbers of the files to empty next, from those that pass the test. The ones with most
   * garbage come first, so a file that has been begun is finished before others are.
   */
  static Set<Long> choose(
      Version version,
      TargetSizes sizes,
      Eagerness eagerness,
      LongPredicate eligible,
      long roomBytes) {
    double leastShare =
        switch (eagerness) {
          case BUSY -> 0.5;
          case IDLE -> 0.125;
          case MANUAL -> Double.MIN_NORMAL;
        };
    List<BlobFileUsage> all = version.blobFiles();
    if (eagerness == Eagerness.BUSY
        && all.stream().mapToLong(BlobFileUsage::garbageBytes).sum()
            <= all.stream().mapToLong(BlobFileUsage::liveBytes).sum()) {
      return Set.of();
    }
    // Each round may rewrite every table, so it takes on at least that many bytes of blobs.
    // It takes no more, since those need their space twice until the round ends.
    long budget = Math.max(sizes.level0Bytes(), version.bytes());
    Set<Long> chosen = new HashSet<>();
    long garbage = 0;
    long moved = 0;
    for (BlobFileUsage usage :
        all.stream()
            .filter(
                usage -> eligible.test(usage.file().number()) && usage.garbageShare() >= leastShare)
            .sorted(Comparator.comparingDouble(usage -> -usage.garbageShare()))
            .toList()) {
      if (budget > 0 && (chosen.isEmpty() || 2 * (moved + usage.liveBytes()) <= roomBytes)) {
        moved += usage.liveBytes();
        chosen.add(usage.file().number());
        garbage += usage.garbageBytes();
        budget -= usage.liveBytes();
      }
    }
    long tableBytes =
        chosen.isEmpty()
            ? 0
            : version.tables().stream()
                .filter(table -> refersTo(table, chosen))
                .mapToLong(TableFile::bytes)
                .sum();
    return eagerness == Eagerness.MANUAL || garbage * MAX_TABLE_BYTES_PER_BYTE >= tableBytes
        ? chosen
        : Set.of();
  }

  static boolean refersTo(TableFile table, Set<Long> blobFiles) {
    return table.properties().blobs().stream()
        .anyMatch(use -> blobFiles.contains(use.file().number()));
  }
}
