package dev.varve.compaction;

import dev.varve.api.CompactionReason;
import dev.varve.base.KeySpan;
import dev.varve.sstable.TableProperties;
import dev.varve.version.TableFile;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * A plan: replace some tables by one sorted run in a level.
 *
 * @param inputs the tables, grouped by the run that they come from, newest first
 * @param trivialMove whether the tables go to the output level as they are, with no rewrite
 * @param span covers all the inputs
 * @param cuts keys at which an output table must end, in order
 * @param blobFiles the blob files whose values are written anew, so that the files can go
 */
record Compaction(
    CompactionReason reason,
    int startLevel,
    int outputLevel,
    List<List<TableFile>> inputs,
    boolean trivialMove,
    KeySpan span,
    List<byte[]> cuts,
    Set<Long> blobFiles) {

  Compaction(
      CompactionReason reason,
      int startLevel,
      int outputLevel,
      List<List<TableFile>> inputs,
      boolean trivialMove) {
    this(
        reason,
        startLevel,
        outputLevel,
        inputs,
        trivialMove,
        TableFile.spanOf(flatten(inputs)),
        List.of(),
        Set.of());
  }

  static List<TableFile> flatten(List<List<TableFile>> runs) {
    return runs.stream().flatMap(List::stream).toList();
  }

  List<TableFile> tables() {
    return flatten(inputs);
  }

  /** At most what it writes, all of which must fit on the disk beside its inputs. */
  long bytesNeeded() {
    return bytesNeeded(blobFiles);
  }

  /** The same if it moves the blobs of these files. */
  long bytesNeeded(Set<Long> relocated) {
    return trivialMove
        ? 0
        : tables().stream()
            .mapToLong(
                table ->
                    table.bytes()
                        + table.properties().blobs().stream()
                            .filter(use -> relocated.contains(use.file().number()))
                            .mapToLong(TableProperties.BlobUse::bytes)
                            .sum())
            .sum();
  }

  /** Rewrites one table where it is. */
  static Compaction inPlace(CompactionReason reason, int level, TableFile table) {
    return new Compaction(reason, level, level, List.of(List.of(table)), false);
  }

  /** The same, with the keys of {@code isolated} in output tables of their own. */
  Compaction isolating(KeySpan isolated) {
    return new Compaction(
        reason,
        startLevel,
        outputLevel,
        inputs,
        trivialMove,
        span,
        List.of(isolated.start(), isolated.end()),
        blobFiles);
  }

  Compaction relocating(Set<Long> numbers) {
    return new Compaction(
        reason, startLevel, outputLevel, inputs, trivialMove, span, cuts, numbers);
  }

  /**
   * Two compactions may run side by side unless they have keys and a level in common. Level 0 is in
   * order of age and not of key, so only one at a time takes from it.
   */
  boolean conflictsWith(Compaction other) {
    return (startLevel == 0 && other.startLevel == 0)
        || (startLevel <= other.outputLevel
            && other.startLevel <= outputLevel
            && span.overlaps(other.span));
  }

  /**
   * Whether it needs so much memory for one value that no second such merge should run beside it.
   */
  boolean hasLargeValues(TargetSizes sizes) {
    long large = Math.max(64 << 10, sizes.memtableBytes() / 16);
    return !trivialMove
        && tables().stream().anyMatch(table -> table.properties().largestValue() > large);
  }

  /**
   * Splits the span into subcompactions: at the cuts, or else into up to {@code count} even parts.
   */
  List<KeySpan> split(int count) {
    List<byte[]> bounds = new ArrayList<>(cuts);
    List<TableFile> longest = Collections.max(inputs, Comparator.comparingInt(List::size));
    int parts = cuts.isEmpty() ? Math.min(count, longest.size() / 2) : 1;
    long total = TableFile.totalBytes(longest);
    long before = 0;
    for (TableFile table : longest) {
      if (bounds.size() + 1 < parts
          && (before + table.bytes() / 2) * parts >= total * (bounds.size() + 1)) {
        bounds.add(table.span().start());
      }
      before += table.bytes();
    }
    bounds.add(0, span.start());
    bounds.add(span.end());
    return IntStream.range(1, bounds.size())
        .mapToObj(i -> new KeySpan(bounds.get(i - 1), bounds.get(i)).intersection(span))
        .filter(part -> !part.isEmpty())
        .toList();
  }
}
