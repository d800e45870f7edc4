package dev.varve.compaction;

import dev.varve.api.CompactionReason;
import dev.varve.base.KeySpan;
import dev.varve.policy.CompactionPicker;
import dev.varve.policy.Plan;
import dev.varve.sstable.block.CompressionType;
import dev.varve.version.BlobFileUsage;
import dev.varve.version.TableFile;
import dev.varve.version.Version;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What {@code compact} does: it takes a range of keys down to the last level, one slice at a time,
 * and then empties the blob files that this has left with garbage. So it needs little spare room,
 * other compactions run in between, and it ends however much is written meanwhile.
 *
 * <p>The {@link CompactionScheduler}'s monitor guards its state.
 */
public final class ManualCompaction {
  private final KeySpan span;

  /** Files from this number on were begun after the start. */
  private final long firstNewFile;

  /** The keys before this one are done. */
  private byte[] position;

  /** Where the running step takes that to; null if it only prepares for such a step. */
  private byte @Nullable [] positionAfterStep;

  /** The tables that it has written into the last level, which may reach past the position. */
  private final Set<Long> finished = new HashSet<>();

  /** The blob files to empty. They are known only once the tables are done. */
  private @Nullable Set<Long> blobFiles;

  private volatile boolean done;
  private volatile boolean cutShort;

  /** Everything that it should cover must have been flushed. */
  public ManualCompaction(KeySpan span, long nextFileNumber) {
    this.span = span;
    this.firstNewFile = nextFileNumber;
    this.position = span.start();
  }

  public boolean isDone() {
    return done;
  }

  /** Whether it ended early, for lack of room or after a failure. */
  public boolean wasCutShort() {
    return cutShort;
  }

  void cutShort() {
    cutShort = true;
    done = true;
  }

  /**
   * The next step, which may have to wait for running compactions. Empty if it has ended, or lacks
   * room that those may give back.
   */
  Optional<Compaction> nextStep(
      CompactionPicker picker, Version version, OutputWriter writer, boolean othersAreRunning) {
    positionAfterStep = null;
    Optional<Compaction> step;
    KeySpan slice = nextSlice(picker);
    if (slice != null) {
      Optional<CompactionPicker.Step> next =
          picker.stepTowardsBottom(slice, -firstNewFile + 1, CompactionReason.MANUAL);
      positionAfterStep =
          next.filter(CompactionPicker.Step::isLast).isPresent() ? slice.end() : null;
      step =
          next.map(CompactionPicker.Step::plan)
              .or(() -> shrinking(picker))
              .map(plan -> Compaction.of(plan, version, writer.sizes()));
    } else {
      Set<Long> wanted =
          blobFiles != null ? blobFiles : blobFilesToEmpty(version, writer.compression());
      blobFiles = wanted;
      List<BlobFileUsage> files =
          BlobGarbage.choose(
              picker, version, writer.sizes(), usage -> wanted.contains(usage.file().number()));
      done = files.isEmpty();
      step =
          BlobGarbage.steps(picker, version, writer.sizes(), files)
              .filter(each -> BlobGarbage.fits(picker, each))
              .findFirst();
    }
    if (step.isEmpty() && !done && !othersAreRunning) {
      cutShort();
    }
    return step;
  }

  /** The first slice from the position on that has an old table, or null. */
  private @Nullable KeySpan nextSlice(CompactionPicker picker) {
    KeySpan rest = new KeySpan(position, span.end());
    for (KeySpan slice : rest.isEmpty() ? List.<KeySpan>of() : picker.slices().in(rest)) {
      if (picker.tree().runs().stream()
          .filter(run -> run.position() > -firstNewFile)
          .flatMap(run -> run.overlapping(slice).stream())
          .anyMatch(table -> !finished.contains(table.number()))) {
        return slice;
      }
      position = slice.end();
    }
    return null;
  }

  /**
   * With no room for a merge, one table may fit, and leave room once it has lost its dead entries.
   */
  private Optional<Plan> shrinking(CompactionPicker picker) {
    return picker.tree().runs().stream()
        .sorted(Comparator.comparingLong(run -> -run.position()))
        .flatMap(run -> run.overlapping(span).stream())
        .filter(
            table -> table.number() < firstNewFile && table.bytes() <= picker.tree().roomBytes())
        .findFirst()
        .map(
            table ->
                picker.inPlace(
                    CompactionReason.DISK_SPACE, Plan.Kind.MERGE_WITH_LOOKUPS, List.of(table), 0));
  }

  /** Any garbage may be a value that was deleted, and another compression may need its library. */
  private Set<Long> blobFilesToEmpty(Version version, CompressionType compression) {
    Set<Long> inSpan =
        version.runs().stream()
            .flatMap(run -> run.overlapping(span).stream())
            .flatMap(table -> table.properties().blobs().stream())
            .map(use -> use.file().number())
            .collect(Collectors.toSet());
    return version.blobFiles().stream()
        .filter(usage -> usage.garbageBytes() > 0 || usage.file().compression() != compression)
        .map(usage -> usage.file().number())
        .filter(inSpan::contains)
        .collect(Collectors.toSet());
  }

  /** The step that {@link #nextStep} gave last has been committed. */
  void stepDone(List<TableFile> outputs) {
    if (positionAfterStep != null) {
      position = positionAfterStep;
      outputs.forEach(table -> finished.add(table.number()));
    }
  }
}
