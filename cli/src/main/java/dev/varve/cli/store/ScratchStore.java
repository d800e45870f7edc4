package dev.varve.cli.store;

import dev.varve.Inspector;
import dev.varve.Varve;
import dev.varve.VarveBuilder;
import dev.varve.api.Compression;
import dev.varve.api.Entry;
import dev.varve.api.FilterPolicy;
import dev.varve.api.Prefixes;
import dev.varve.api.Snapshot;
import dev.varve.api.Transaction;
import dev.varve.cli.io.ScratchDirectory;
import dev.varve.cli.io.Screen;
import dev.varve.cli.io.UserError;
import dev.varve.disk.Disk;
import dev.varve.task.SteppedScheduler;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A real store in a temporary directory, with a tiny memtable and no threads. A flush or compaction
 * happens when it is stepped, or when a writer cannot go on without it, so the same commands always
 * build the same tree. For one thread at a time.
 */
public final class ScratchStore implements Target {
  public static final long DEFAULT_MEMTABLE_BYTES = 8 << 10;

  /** The snapshot that the user has taken, and the last write that it sees. */
  public record HeldSnapshot(Snapshot reader, long sequence) {}

  private final ScratchDirectory root;
  private final Disk disk = new UnsyncedDisk();
  private History history = new History();
  private final VarveBuilder settings;
  private long memtableBytes;
  private @Nullable HeldSnapshot snapshot;
  private @Nullable Transaction transaction;
  private FilterPolicy filter = FilterPolicy.bloom(10);
  private SteppedScheduler scheduler = SteppedScheduler.watched();
  private @Nullable OpenStore store;

  /** A crash or a change of filters goes on in a new directory, made from the last. */
  private int generation;

  private long earlierBytesPut;

  public ScratchStore(long memtableBytes) {
    this.settings = Varve.builder().memtableBytes(memtableBytes).withoutRowCache();
    this.memtableBytes = memtableBytes;
    this.root = new ScratchDirectory();
  }

  @Override
  public OpenStore open(Intent intent) {
    return open();
  }

  public OpenStore open() {
    if (store == null) {
      scheduler = SteppedScheduler.watched();
      store = new OpenStore(Inspector.open(settings.filter(filter), directory(), disk, scheduler));
      history.follow(store.inspector());
    }
    return store;
  }

  @Override
  public void compressWith(Compression compression) {
    release();
    settings.compression(compression);
  }

  /** Runs tasks until the tree has changed once. False if there was nothing to do. */
  public boolean step() {
    open();
    if (runUntilChanged()) {
      return true;
    }
    if (nextStep().isPresent()) {
      // Reads wake no task. A store notices what they have cost when it looks round, once a second.
      scheduler.advance(Duration.ofSeconds(1));
    }
    return runUntilChanged();
  }

  private boolean runUntilChanged() {
    long before = history.count();
    while (history.count() == before && scheduler.readyTasks() > 0) {
      scheduler.step();
    }
    return history.count() > before;
  }

  /** What the next step will do. */
  public Optional<String> nextStep() {
    Inspector inspector = open().inspector();
    if (inspector.frozen(0).isPresent()) {
      return Optional.of("flush the memtable");
    }
    int tables = inspector.nextCompaction().size();
    return tables == 0 ? Optional.empty() : Optional.of("compact " + Screen.count(tables, "table"));
  }

  /**
   * Keeps only what a killed process would leave, which is the files as they are now. The next
   * opening recovers from them.
   *
   * @param torn a put for the crash to interrupt, or null. Its record is cut short, and nobody is
   *     told that it was stored
   * @return the logs that recovery will read
   */
  public List<Path> crash(@Nullable Entry torn) {
    if (torn != null) {
      open().db().put(torn.key(), torn.value());
    }
    List<Path> logs = open().inspector().logs();
    Path next = directoryOf(generation + 1);
    CrashImage.copy(directory(), next, torn != null ? logs.get(logs.size() - 1) : null);
    history.crashed(torn == null ? null : torn.key());
    if (snapshot != null) {
      history.noteSnapshot("lost the snapshot in the crash");
    }
    if (transaction != null) {
      history.noteSnapshot("lost the open transaction in the crash");
    }
    release();
    moveOn();
    return logs.stream().map(log -> next.resolve(log.getFileName())).toList();
  }

  /**
   * Gives every table, and those to come, a filter of this many bits for each key; 0 for none.
   *
   * @param prefixes whether the filters also get each key's start, up to its first hyphen
   * @param ranges whether the tables also get a range filter, of as many bits as far as it can have
   */
  public void refilter(double bitsPerKey, boolean ribbon, boolean prefixes, boolean ranges) {
    UserError.check(
        snapshot == null && transaction == null,
        "rebuilding reopens the store; release the snapshot and end the transaction first");
    UserError.check(
        bitsPerKey == 0 || (bitsPerKey >= 1 && bitsPerKey <= 64),
        "the bits per key must be from 1 to 64, or 0 for no filters");
    filter =
        bitsPerKey == 0
            ? FilterPolicy.none()
            : (ribbon ? FilterPolicy.ribbon(bitsPerKey) : FilterPolicy.bloom(bitsPerKey)).uniform();
    filter = prefixes && bitsPerKey > 0 ? filter.withPrefixes(Prefixes.upTo((byte) '-')) : filter;
    filter =
        ranges && bitsPerKey > 0
            ? filter.withRanges(Math.max(4, Math.min(32, bitsPerKey)))
            : filter;
    open().inspector().copyWithFilters(directoryOf(generation + 1), filter);
    release();
    moveOn();
    history.refiltered(filter);
  }

  public Optional<HeldSnapshot> snapshot() {
    return Optional.ofNullable(snapshot);
  }

  public void takeSnapshot() {
    UserError.check(snapshot == null, "there is a snapshot already; release it first");
    snapshot = new HeldSnapshot(open().db().snapshot(), open().inspector().lastSequence());
    history.noteSnapshot("took a snapshot of the writes up to #" + snapshot.sequence);
  }

  public void releaseSnapshot() {
    snapshot().orElseThrow(() -> new UserError("there is no snapshot")).reader.close();
    snapshot = null;
    history.noteSnapshot("released the snapshot");
  }

  public void begin() {
    UserError.check(transaction == null, "a transaction is open already; commit or abort it first");
    transaction = open().db().begin();
  }

  /**
   * The open transaction. With {@code toEnd} it is forgotten, and the caller must commit or close
   * it.
   */
  public Transaction transaction(boolean toEnd) {
    Transaction open =
        Optional.ofNullable(transaction)
            .orElseThrow(() -> new UserError("there is no transaction; begin one first"));
    transaction = toEnd ? null : open;
    return open;
  }

  /** Goes back to an empty store with the default settings. */
  public void reset() {
    release();
    moveOn();
    history = new History();
    memtableBytes = DEFAULT_MEMTABLE_BYTES;
    settings.memtableBytes(memtableBytes).compression(Compression.LZ4);
    filter = FilterPolicy.bloom(10);
    earlierBytesPut = 0;
  }

  private void moveOn() {
    ScratchDirectory.deleteTree(directory());
    generation++;
  }

  public History history() {
    return history;
  }

  public long memtableBytes() {
    return memtableBytes;
  }

  public FilterPolicy filter() {
    return filter;
  }

  /** The size of all the writes so far, over crashes too. */
  public long bytesPut() {
    return earlierBytesPut + open().db().stats().bytesWritten();
  }

  @Override
  public Path directory() {
    return directoryOf(generation);
  }

  private Path directoryOf(int number) {
    return root.path().resolve(String.valueOf(number));
  }

  /** One write, so that the memtable fills and freezes where it would for single puts. */
  @Override
  public int batchBytes() {
    return 1;
  }

  @Override
  public void release() {
    if (store != null) {
      earlierBytesPut = bytesPut();
      Varve db = store.db();
      store = null;
      snapshot = null;
      transaction = null;
      history.stopFollowing();
      db.close();
    }
  }

  @Override
  public void close() {
    try (root) {
      release();
    }
  }
}
