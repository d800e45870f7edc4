package dev.varve;

import static java.util.Objects.requireNonNull;

import dev.varve.api.Compression;
import dev.varve.api.Durability;
import dev.varve.api.Event;
import dev.varve.api.FileAccess;
import dev.varve.api.FilterPolicy;
import dev.varve.api.SalvageReport;
import dev.varve.compaction.TableSettings;
import dev.varve.compaction.TargetSizes;
import dev.varve.db.Db;
import dev.varve.db.MemoryBudget;
import dev.varve.db.Options;
import dev.varve.disk.Disk;
import dev.varve.disk.LocalDisk;
import dev.varve.disk.MemoryDisk;
import dev.varve.manifest.StoreDirectory;
import dev.varve.manifest.StoredSettings;
import dev.varve.sstable.block.CompressionType;
import dev.varve.task.Scheduler;
import dev.varve.task.ThreadScheduler;
import dev.varve.tools.Salvage;
import dev.varve.util.Printable;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The settings for opening a store. A store remembers its {@link #filter} and its {@link
 * #compression} until a writer sets another. The rest hold for one opening. A bad setting throws
 * {@link IllegalArgumentException} from the call that makes it. For one thread at a time.
 */
public final class VarveBuilder {

  private static final long DEFAULT_MEMTABLE_BYTES = 64 << 20;
  private static final long MAX_MEMTABLE_BYTES = 1 << 30;
  private static final long MIN_BUDGET_BYTES = 4096;
  private static final long UNSET = 0;

  /**
   * Overwritten data waits for compaction in some tens of memtables' worth of tables. For a store
   * in memory those are in the heap, so its memtables are small enough for the budget to cover
   * them.
   */
  private static final int IN_MEMORY_MEMTABLES_PER_BUDGET = 64;

  private Durability durability = Durability.SYNCED;
  private @Nullable FilterPolicy filter;
  private @Nullable Compression compression;
  private boolean rowCache = true;
  private FileAccess fileAccess = FileAccess.AUTO;
  private long memtableBytes = UNSET;
  private long memoryBudget = UNSET;
  private boolean manualCompaction;
  private boolean readOnly;
  private boolean mustExist;
  private @Nullable Consumer<Event> listener;
  private @Nullable String jmxName;
  private @Nullable SharedResources shared;
  private Duration lockTimeout = Duration.ZERO;
  private @Nullable InstantSource clock;

  VarveBuilder() {}

  /** What a write survives. The default is {@link Durability#SYNCED}. */
  public VarveBuilder durability(Durability mode) {
    durability = requireNonNull(mode, "durability");
    return this;
  }

  /**
   * The filter of new tables. It replaces the whole policy that the store remembers, prefix rules
   * included. Unless it is set, the store keeps its policy, and a new store has {@code
   * FilterPolicy.bloom(10)}.
   */
  public VarveBuilder filter(FilterPolicy policy) {
    filter = requireNonNull(policy, "filter");
    return this;
  }

  /**
   * How new tables and large values are compressed. Unless it is set, the store keeps the
   * compression that it remembers, and a new store has {@link Compression#LZ4}.
   */
  public VarveBuilder compression(Compression type) {
    if (!CompressionType.valueOf(requireNonNull(type, "compression").name()).isAvailable()) {
      throw new IllegalArgumentException("Compression." + type + " " + CompressionType.ZSTD_NEEDS);
    }
    compression = type;
    return this;
  }

  /**
   * Reads a data block for every get that reaches one. By default, the entries that gets find are
   * kept in the part of the memory budget that nothing else needs. For benchmarks and lessons that
   * time the tables themselves, and for programs that seldom read a key twice.
   */
  public VarveBuilder withoutRowCache() {
    rowCache = false;
    return this;
  }

  /** How tables are read. The default is {@link FileAccess#AUTO}. */
  public VarveBuilder fileAccess(FileAccess access) {
    fileAccess = requireNonNull(access, "fileAccess");
    return this;
  }

  /**
   * The heap that a memtable takes before it is flushed: from 256 bytes to 1 GiB, and at most a
   * quarter of the memory budget. The sizes of tables and levels follow from it. The default is 64
   * MiB, or a quarter of the budget if that is less.
   */
  public VarveBuilder memtableBytes(long bytes) {
    checkRange("memtableBytes", bytes, MemoryBudget.MIN_MEMTABLE_BYTES, MAX_MEMTABLE_BYTES);
    checkFits(bytes, memoryBudget);
    memtableBytes = bytes;
    return this;
  }

  /**
   * The most heap that memtables, filters, indexes and the row cache take together: from 4 KiB to
   * the heap limit. The default is a quarter of the heap limit, or four memtables if that is more,
   * and all the stores of a JVM that set no budget share that. Filters and indexes that do not fit
   * are read again when they are needed.
   */
  public VarveBuilder memoryBudget(long bytes) {
    checkBudget(bytes);
    if (shared != null) {
      throw new IllegalArgumentException(
          "a store that is sharing resources has no memoryBudget of its own");
    }
    checkFits(memtableBytes, bytes);
    memoryBudget = bytes;
    return this;
  }

  /**
   * Leaves each flush as a sorted run of its own until {@link Varve#compact} is called, and never
   * slows writers for having many. For benchmarks and lessons, which need a tree that holds still.
   */
  public VarveBuilder manualCompaction() {
    manualCompaction = true;
    return this;
  }

  /**
   * Opens an existing store without changing a byte, writes that are still in its log included. It
   * takes no lock, so a writer may have the store open, here or in another process. It shows one
   * moment, with every write that was acknowledged before the call, or in {@link
   * Durability#UNLOGGED} every flushed one. To see later writes, call {@link Varve#refresh}. Calls
   * that would write throw {@link UnsupportedOperationException}.
   */
  public VarveBuilder readOnly() {
    readOnly = true;
    return this;
  }

  /**
   * Refuses to open a directory that has no store, where a mistyped path would make an empty one.
   */
  public VarveBuilder mustExist() {
    mustExist = true;
    return this;
  }

  /**
   * Tells the listener of flushes, compactions, stalls and failure, in order, on a thread of its
   * own. It may call the store. It misses events if 10,000 are waiting.
   */
  public VarveBuilder listener(Consumer<Event> eventListener) {
    listener = requireNonNull(eventListener, "listener");
    return this;
  }

  /** Publishes the statistics through JMX, as {@code dev.varve:type=Store,name=}<i>name</i>. */
  public VarveBuilder jmx(String name) {
    if (requireNonNull(name, "name").isBlank()) {
      throw new IllegalArgumentException("the JMX name must not be blank");
    }
    if (ModuleLayer.boot().findModule("java.management").isEmpty()) {
      throw new IllegalArgumentException(
          "jmx needs the module java.management, which this runtime has not loaded; add it with --add-modules to jlink or java");
    }
    jmxName = name;
    return this;
  }

  /** Uses the memory budget and the threads of {@code resources}, in place of its own. */
  public VarveBuilder sharing(SharedResources resources) {
    if (shared == null && memoryBudget != UNSET) {
      throw new IllegalArgumentException(
          "a store that is sharing resources has no memoryBudget of its own");
    }
    checkFits(memtableBytes, requireNonNull(resources, "resources").memory.bytes());
    memoryBudget = resources.memory.bytes();
    shared = resources;
    return this;
  }

  /** How long to wait for a previous owner to close the store. The default is not to wait. */
  public VarveBuilder lockTimeout(Duration timeout) {
    if (requireNonNull(timeout, "lockTimeout").isNegative()) {
      throw new IllegalArgumentException("lockTimeout must not be negative, but is " + timeout);
    }
    lockTimeout = timeout;
    return this;
  }

  /**
   * The clock that lifetimes go by, in place of the system's. It is for tests, and is followed
   * exactly: the guards against a system clock that jumps do not apply. Any thread may ask it.
   */
  public VarveBuilder clock(InstantSource source) {
    clock = requireNonNull(source, "clock");
    return this;
  }

  /**
   * Opens the store in {@code directory}, recovering it if it was not closed. Creates it if the
   * directory is absent or empty, unless it {@link #mustExist}.
   *
   * @throws dev.varve.error.StoreLockedException if another writer has the store open
   * @throws dev.varve.error.CorruptionException if a file is missing or damaged
   * @throws dev.varve.error.UnsupportedFormatException if a newer Varve wrote it, or it needs Zstd
   *     and that is not there
   * @throws dev.varve.error.VarveException if the directory holds something else, or I/O fails
   */
  public Varve open(Path directory) {
    return open(
        new StoreDirectory(new LocalDisk(), requireNonNull(directory, "directory")),
        MemoryBudget.MEMTABLES_PER_BUDGET);
  }

  /**
   * Opens an empty store whose files are in the heap, and are gone once it closes. They take up to
   * about twice the size of its data, beside its memory budget. It is the same engine, so it suits
   * unit tests. A {@link Varve#checkpoint} of it goes to the real disk.
   */
  public Varve openInMemory() {
    Path name = Path.of("memory");
    return open(new StoreDirectory(new MemoryDisk(name), name), IN_MEMORY_MEMTABLES_PER_BUDGET);
  }

  private Varve open(StoreDirectory files, int memtablesPerBudget) {
    Options options = options(MemoryBudget.DEFAULT, memtablesPerBudget);
    ThreadScheduler threads =
        shared != null
            ? shared.lendScheduler()
            : memoryBudget == UNSET ? ThreadScheduler.common() : new ThreadScheduler();
    return new Varve(Db.open(files, options, clock != null ? threads.withClock(clock) : threads));
  }

  /** For a run that must be reproducible, so it shares no memory with the JVM's other stores. */
  Varve open(Path directory, Disk disk, Scheduler scheduler) {
    return new Varve(
        Db.open(
            new StoreDirectory(disk, directory),
            options(
                new MemoryBudget(MemoryBudget.DEFAULT.bytes(), true),
                MemoryBudget.MEMTABLES_PER_BUDGET),
            scheduler));
  }

  SalvageReport salvage(Path damaged, Path copy, Disk disk) {
    return Salvage.run(
        new StoreDirectory(disk, requireNonNull(damaged, "damaged")),
        new StoreDirectory(disk, requireNonNull(copy, "copy")),
        sizes());
  }

  TableSettings tableSettings() {
    return new TableSettings(StoredSettings.DEFAULT, sizes());
  }

  private TargetSizes sizes() {
    return options(MemoryBudget.DEFAULT, MemoryBudget.MEMTABLES_PER_BUDGET).sizes();
  }

  private Options options(MemoryBudget defaultBudget, int memtablesPerBudget) {
    MemoryBudget memory =
        shared != null
            ? shared.memory
            : memoryBudget != UNSET ? new MemoryBudget(memoryBudget, true) : defaultBudget;
    long memtable =
        memtableBytes != UNSET
            ? memtableBytes
            : Math.min(
                DEFAULT_MEMTABLE_BYTES,
                Math.max(MemoryBudget.MIN_MEMTABLE_BYTES, memory.bytes() / memtablesPerBudget));
    return new Options(
        durability,
        filter,
        compression,
        memtable,
        memtableBytes != UNSET && shared == null,
        memory,
        fileAccess,
        rowCache,
        manualCompaction,
        readOnly,
        mustExist,
        lockTimeout,
        listener,
        jmxName);
  }

  static void checkBudget(long bytes) {
    checkRange("memoryBudget", bytes, MIN_BUDGET_BYTES, Long.MAX_VALUE);
    if (bytes > heapLimit()) {
      throw new IllegalArgumentException(
          "a memoryBudget of %s is over the heap limit (-Xmx) of %s"
              .formatted(Printable.size(bytes), Printable.size(heapLimit())));
    }
  }

  private static void checkRange(String name, long bytes, long min, long max) {
    if (bytes < min || bytes > max) {
      String bound = bytes < min ? "least " + Printable.size(min) : "most " + Printable.size(max);
      throw new IllegalArgumentException(name + " must be at " + bound + ", but is " + bytes);
    }
  }

  private static void checkFits(long memtable, long budget) {
    long limit = budget != UNSET ? budget : heapLimit();
    if (MemoryBudget.MEMTABLES_PER_BUDGET * memtable > limit) {
      throw new IllegalArgumentException(
          "memtableBytes of %s is more than a quarter of the %s of %s"
              .formatted(
                  Printable.size(memtable),
                  budget != UNSET ? "memoryBudget" : "heap limit (-Xmx)",
                  Printable.size(limit)));
    }
  }

  private static long heapLimit() {
    return Runtime.getRuntime().maxMemory();
  }
}
