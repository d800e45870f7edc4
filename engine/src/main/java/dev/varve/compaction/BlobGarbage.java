package dev.varve.compaction;

import dev.varve.api.CompactionReason;
import dev.varve.policy.CompactionPicker;
import dev.varve.policy.Plan;
import dev.varve.policy.Run;
import dev.varve.policy.TableStats;
import dev.varve.policy.Worth;
import dev.varve.version.BlobFileUsage;
import dev.varve.version.TableFile;
import dev.varve.version.Version;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Collects blob files. A blob becomes garbage when compaction drops the reference to it, and a file
 * goes by itself once all its blobs are. Collecting gets the space back sooner: the tables that
 * still refer to the file are rewritten, and their blobs with them.
 */
final class BlobGarbage {
  private BlobGarbage() {}

  /**
   * The next step, if freeing the garbage is worth what it writes. Under writes the price is lower
   * than in tables, since the values that are left might soon have died too.
   */
  static Optional<Compaction> pick(CompactionPicker picker, Version version, TargetSizes sizes) {
    int price = Worth.priceOfFreeing(picker.tree(), true);
    List<BlobFileUsage> files =
        choose(picker, version, sizes, usage -> price * usage.garbageBytes() >= usage.liveBytes());
    Set<Long> numbers = numbersOf(files);
    long tableBytes =
        files.isEmpty()
            ? 0
            : TableFile.totalBytes(
                version.tables().stream().filter(table -> refersTo(table, numbers)).toList());
    long garbage = files.stream().mapToLong(BlobFileUsage::garbageBytes).sum();
    return garbage * Worth.priceOfFreeing(true, false) >= tableBytes
        ? steps(picker, version, sizes, files)
            .filter(step -> fits(picker, step) && picker.canStart(step.plan()))
            .findFirst()
        : Optional.empty();
  }

  /**
   * The files to empty next, from those that pass the test. The ones with most garbage come first,
   * so a file that has been begun is finished before others are.
   */
  static List<BlobFileUsage> choose(
      CompactionPicker picker,
      Version version,
      TargetSizes sizes,
      Predicate<BlobFileUsage> wanted) {
    // Each round may rewrite every table, so it takes on at least that many bytes of blobs. It
    // takes no more, since those need their space twice until the round ends.
    long most =
        Math.min(Math.max(sizes.stepBytes(), version.bytes()), picker.tree().roomBytes() / 2);
    List<BlobFileUsage> chosen = new ArrayList<>();
    long bytes = 0;
    for (BlobFileUsage usage :
        version.blobFiles().stream()
            .filter(wanted)
            .sorted(Comparator.comparingDouble(each -> -each.garbageShare()))
            .toList()) {
      if (chosen.isEmpty() || bytes + usage.liveBytes() <= most) {
        chosen.add(usage);
        bytes += usage.liveBytes();
      }
    }
    return chosen;
  }

  /** Plans that each rewrite a few neighbouring tables which refer to the files. */
  static Stream<Compaction> steps(
      CompactionPicker picker, Version version, TargetSizes sizes, List<BlobFileUsage> files) {
    Set<Long> numbers = numbersOf(files);
    Set<Long> referring =
        files.isEmpty()
            ? Set.of()
            : version.tables().stream()
                .filter(table -> refersTo(table, numbers))
                .map(TableFile::number)
                .collect(Collectors.toSet());
    long most = Math.min(sizes.stepBytes(), picker.tree().roomBytes() / 2);
    List<List<TableStats>> groups = new ArrayList<>();
    for (Run run : referring.isEmpty() ? List.<Run>of() : picker.tree().runs()) {
      long bytes = most;
      for (TableStats table : run.tables()) {
        if (!referring.contains(table.number())) {
          bytes = most; // The next one is no neighbour, and starts a group.
          continue;
        } else if (bytes + table.bytes() > most) {
          groups.add(new ArrayList<>());
          bytes = 0;
        }
        groups.get(groups.size() - 1).add(table);
        bytes += table.bytes();
      }
    }
    long garbage = files.stream().mapToLong(BlobFileUsage::garbageBytes).sum();
    return groups.stream()
        .map(
            tables ->
                Compaction.of(
                        picker.inPlace(
                            CompactionReason.BLOB_GARBAGE,
                            Plan.Kind.MERGE,
                            tables,
                            garbage / groups.size()),
                        version,
                        sizes)
                    .relocating(numbers));
  }

  static boolean fits(CompactionPicker picker, Compaction step) {
    return step.bytesNeeded() <= picker.tree().roomBytes();
  }

  private static Set<Long> numbersOf(List<BlobFileUsage> files) {
    return files.stream().map(usage -> usage.file().number()).collect(Collectors.toSet());
  }

  private static boolean refersTo(TableFile table, Set<Long> blobFiles) {
    return table.properties().blobs().stream()
        .anyMatch(use -> blobFiles.contains(use.file().number()));
  }
}
