package dev.varve.ingest;

import dev.varve.base.Direction;
import dev.varve.base.ForwardingCursor;
import dev.varve.base.InternalCursor;
import dev.varve.base.KeyCopy;
import dev.varve.base.MergingCursor;
import dev.varve.base.Trailer;
import dev.varve.compaction.OutputWriter;
import dev.varve.compaction.TableSplitter;
import dev.varve.compaction.TargetSizes;
import dev.varve.memtable.Memtable;
import dev.varve.sstable.ReadPattern;
import dev.varve.task.Scheduler;
import dev.varve.task.StoreStatus;
import dev.varve.version.RunCursor;
import dev.varve.version.SortedRun;
import dev.varve.version.TableFile;
import dev.varve.wal.BatchReader;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Turns any amount of puts, in any order, into one sorted run of tables that no manifest lists yet.
 * Of two puts of a key, the later wins.
 *
 * <p>Puts that come in order go to an {@link AscendingRunWriter}. From the first that does not,
 * they gather in a memtable, which is written out whenever it is full. If all the tables turn out
 * not to overlap, they are the result. Otherwise they are merged: in one pass if the buffer's
 * memory is enough to read them all at once. For one thread at a time.
 */
public final class ExternalSorter {

  /** What a merge takes for each run: a block, the bytes read ahead, an index and a dictionary. */
  private static final int BYTES_PER_RUN = 64 << 10;

  private static final int MIN_RUNS_PER_MERGE = 8;

  private final OutputWriter writer;
  private final TargetSizes sizes;
  private final long bufferBytes;
  private final StoreStatus status;

  /** The sorted runs so far. Only the first is ever extended, and only until keys overlap it. */
  private final List<SortedRun> runs = new ArrayList<>();

  private @Nullable Memtable buffer;
  private byte @Nullable [] duplicateKey;

  /** Null once a put has come out of order. */
  private @Nullable AscendingRunWriter ascending;

  public ExternalSorter(
      OutputWriter writer, long bufferBytes, Scheduler scheduler, StoreStatus status) {
    this.writer = writer;
    this.sizes = writer.sizes();
    this.bufferBytes = bufferBytes;
    this.status = status;
    this.ascending =
        new AscendingRunWriter(this::writeDistinct, scheduler, (int) (bufferBytes / 2));
  }

  long bufferBytes() {
    return bufferBytes;
  }

  /** Takes the rest of the reader's puts. */
  void add(BatchReader put) {
    while (put.next()) {
      AscendingRunWriter inOrder = ascending;
      if (inOrder == null) {
        addToBuffer(put);
      } else if (!inOrder.add(put)) {
        endAscending(inOrder);
        add(inOrder.pending());
        addToBuffer(put);
      }
    }
  }

  private void endAscending(AscendingRunWriter inOrder) {
    List<TableFile> tables = inOrder.takeTables();
    ascending = null;
    if (!tables.isEmpty()) {
      runs.add(new SortedRun(tables));
    }
  }

  /** A put's sequence number is the number of its buffer, so a merge knows which put is later. */
  private void addToBuffer(BatchReader put) {
    if (buffer == null) {
      buffer = new Memtable(bufferBytes);
    }
    buffer.stage(
        Trailer.of(runs.size(), put.type()),
        0, // Nobody asks this memtable's filter.
        put.array(),
        put.keyFrom(),
        put.keyLength(),
        put.valueFrom(),
        put.valueLength());
    if (buffer.bytes() >= bufferBytes) {
      spill();
    }
  }

  private void spill() {
    Memtable full = buffer;
    if (full == null) {
      return;
    }
    full.addStaged();
    full.publish(runs.size());
    if (runs.isEmpty()) {
      runs.add(new SortedRun(write(writer, full.allVersions(), true)));
    } else if (runs.size() == 1 && runs.get(0).overlapping(full.span()).isEmpty()) {
      List<TableFile> tables = new ArrayList<>(runs.get(0).tables());
      tables.addAll(write(writer, full.allVersions(), true));
      runs.set(0, new SortedRun(tables));
    } else {
      runs.add(new SortedRun(write(writer.withoutFilters(), full.allVersions(), false)));
    }
    buffer = null;
  }

  /**
   * The tables, in order of key. It may be called again, and they stay this sorter's to discard.
   */
  List<TableFile> finish() {
    if (ascending != null) {
      ascending.writePending();
      endAscending(ascending);
    }
    spill();
    long most = Math.max(MIN_RUNS_PER_MERGE, bufferBytes / BYTES_PER_RUN);
    while (runs.size() > most) {
      merge((int) Math.min(most, runs.size() - most + 1));
    }
    if (runs.size() > 1) {
      merge(runs.size());
    }
    return runs.isEmpty() ? List.of() : runs.get(0).tables();
  }

  /** Adds entries to the finished run. They must be distinct, and sort after all of it. */
  void append(InternalCursor entries) {
    List<TableFile> tables = new ArrayList<>(finish());
    tables.addAll(writeDistinct(entries));
    runs.set(0, new SortedRun(tables));
  }

  /** Replaces the first runs by one at the end. Their sequence numbers say which put is later. */
  private void merge(int count) {
    List<SortedRun> inputs = runs.subList(0, count);
    ReadPattern pattern = ReadPattern.once(count, bufferBytes);
    InternalCursor merged =
        MergingCursor.of(
            inputs.stream()
                .map(run -> new RunCursor(run.tables(), table -> false, Direction.FORWARD, pattern))
                .toList(),
            Direction.FORWARD);
    boolean isLast = count == runs.size();
    SortedRun result =
        new SortedRun(write(isLast ? writer : writer.withoutFilters(), merged, isLast));
    inputs.forEach(run -> writer.discard(run.tables()));
    inputs.clear();
    runs.add(result);
  }

  /** Only tables that will be merged again need the sequence numbers. */
  private List<TableFile> write(
      OutputWriter output, InternalCursor entries, boolean zeroSequences) {
    return output.writeOnlyRun(new NewestOnly(entries, zeroSequences), newSplitter());
  }

  private List<TableFile> writeDistinct(InternalCursor entries) {
    return writer.writeOnlyRun(entries, newSplitter());
  }

  private TableSplitter newSplitter() {
    return new TableSplitter(sizes, sizes.tableBytes(), status::checkAcceptsWork);
  }

  /** A stored key that was put more than once, if there is one. */
  byte @Nullable [] duplicateKey() {
    return duplicateKey;
  }

  /** Gives the tables up without deleting them. */
  void forget() {
    runs.clear();
    buffer = null;
  }

  void discard() {
    if (ascending != null) {
      writer.discard(ascending.abandon());
      ascending = null;
    }
    runs.forEach(run -> writer.discard(run.tables()));
    forget();
  }

  /** The newest version of each key. */
  private final class NewestOnly extends ForwardingCursor {
    private final boolean zeroSequences;
    private final KeyCopy lastKey = new KeyCopy();

    NewestOnly(InternalCursor source, boolean zeroSequences) {
      super(source);
      this.zeroSequences = zeroSequences;
    }

    @Override
    protected boolean accept() {
      if (lastKey.matches(source)) {
        duplicateKey = duplicateKey != null ? duplicateKey : copyKey();
        return false;
      }
      lastKey.set(source);
      trailer = zeroSequences ? Trailer.of(0, Trailer.type(trailer)) : trailer;
      return true;
    }
  }
}
