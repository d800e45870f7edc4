package dev.varve.compaction;

import static java.util.Objects.requireNonNull;

import dev.varve.base.KeySpan;
import dev.varve.base.Keys;
import dev.varve.policy.Plan;
import dev.varve.policy.Slices;
import dev.varve.version.TableFile;
import dev.varve.version.Version;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A plan of the policy, with what the store adds to it.
 *
 * @param inputs the plan's tables, grouped by run
 * @param blobFiles the blob files whose values are written anew, so that the files can go
 * @param tableBytes the size at which an output table is full
 */
record Compaction(Plan plan, List<List<TableFile>> inputs, Set<Long> blobFiles, long tableBytes) {
  static Compaction of(Plan plan, Version version, TargetSizes sizes) {
    Map<Long, TableFile> byNumber = new HashMap<>();
    version
        .runs()
        .forEach(
            run ->
                run.overlapping(plan.span()).forEach(table -> byNumber.put(table.number(), table)));
    List<List<TableFile>> inputs =
        plan.inputs().stream()
            .map(
                run ->
                    run.stream()
                        .map(table -> requireNonNull(byNumber.get(table.number())))
                        .toList())
            .toList();
    return new Compaction(plan, inputs, Set.of(), sizes.tableBytes());
  }

  Compaction relocating(Set<Long> numbers) {
    return new Compaction(plan, inputs, numbers, tableBytes);
  }

  Compaction withTablesOf(long bytes) {
    return new Compaction(plan, inputs, blobFiles, Math.min(tableBytes, bytes));
  }

  List<TableFile> tables() {
    return inputs.stream().flatMap(List::stream).toList();
  }

  boolean isMove() {
    return plan.kind() == Plan.Kind.MOVE;
  }

  int outputLevel() {
    return (int) Math.max(0, plan.to());
  }

  /** About what it writes, all of which must fit on the disk beside its inputs. */
  long bytesNeeded() {
    return plan.bytes()
        + tables().stream()
            .mapToLong(
                table -> table.properties().bytesOfBlobs(file -> blobFiles.contains(file.number())))
            .sum();
  }

  /** Splits it into subcompactions: at the plan's cuts, and into up to {@code count} even parts. */
  List<KeySpan> split(int count) {
    if (isMove()) {
      return List.of(plan.span());
    }
    List<byte[]> bounds = new ArrayList<>(plan.cuts());
    List<TableFile> longest = Collections.max(inputs, Comparator.comparingInt(List::size));
    int parts = Math.min(count, longest.size() / 2);
    for (int i = 1; i < parts; i++) {
      bounds.add(longest.get(i * longest.size() / parts).span().start());
    }
    bounds.sort(Keys::compare);
    return Slices.between(plan.span(), bounds);
  }
}
