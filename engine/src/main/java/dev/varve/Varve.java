package dev.varve;

import static java.util.Objects.requireNonNull;

import dev.varve.api.BackupInfo;
import dev.varve.api.ChangeFeed;
import dev.varve.api.Codec;
import dev.varve.api.Commit;
import dev.varve.api.Cursor;
import dev.varve.api.Durability;
import dev.varve.api.Estimate;
import dev.varve.api.Explanation;
import dev.varve.api.Ingestion;
import dev.varve.api.KeyRange;
import dev.varve.api.Keyspace;
import dev.varve.api.PendingCheckpoint;
import dev.varve.api.Prefixes;
import dev.varve.api.SalvageReport;
import dev.varve.api.Scan;
import dev.varve.api.ScanExplanation;
import dev.varve.api.Snapshot;
import dev.varve.api.Stats;
import dev.varve.api.StoreAccess;
import dev.varve.api.StoreReader;
import dev.varve.api.TableInfo;
import dev.varve.api.Transaction;
import dev.varve.api.TypedKeyspace;
import dev.varve.api.WriteBatch;
import dev.varve.base.KeySpan;
import dev.varve.db.Db;
import dev.varve.disk.LocalDisk;
import dev.varve.keyspace.NamedKeyspace;
import dev.varve.manifest.StoreDirectory;
import dev.varve.task.Scheduler;
import dev.varve.task.ThreadScheduler;
import dev.varve.tools.BackupRepository;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * An embedded key-value store in one directory.
 *
 * <pre>{@code
 * try (Varve db = Varve.open(Path.of("data"))) {
 *   db.put(key, value);
 *   byte[] found = db.get(key);
 * }
 * }</pre>
 *
 * <p>Keys and values are byte arrays, copied in and copied out, and either may be empty. Keys sort
 * as unsigned bytes. A key may have 64 KiB and a value 64 MiB; more is refused with {@link
 * IllegalArgumentException} before anything is written.
 *
 * <p>Safe for any number of threads. No method reacts to an interrupt, or clears the flag. An I/O
 * failure is a {@link dev.varve.error.VarveException}; after one in a write or in background work,
 * reads go on and writes throw its cause until the store is reopened or, after a {@link
 * dev.varve.error.DiskFullException}, until there is room. A write that threw may or may not be
 * there then. After {@link #close}, calls throw {@link IllegalStateException}.
 */
public final class Varve implements StoreAccess, AutoCloseable {
  final Db db;
  private final NamedKeyspace defaultKeyspace;

  Varve(Db db) {
    this.db = db;
    this.defaultKeyspace = db.defaultKeyspace();
  }

  /** Opens a store with the default settings: see {@link VarveBuilder#open}. */
  public static Varve open(Path directory) {
    return builder().open(directory);
  }

  /** Starts from the default settings. */
  public static VarveBuilder builder() {
    return new VarveBuilder();
  }

  /**
   * Copies what can still be read of a damaged store into a new one, and says what could not. The
   * damaged store must not be open, and is not changed. The copy may hold stale values: read the
   * report before using it.
   *
   * @param copy a directory that is absent or empty
   */
  public static SalvageReport salvage(Path damaged, Path copy) {
    return builder().salvage(damaged, copy, new LocalDisk());
  }

  /**
   * Makes a store in {@code directory}, which must be absent or empty, from the repository's newest
   * {@link #backup}. Every byte is checked on the way.
   */
  public static BackupInfo restore(Path repository, Path directory) {
    return withRepository(
        repository, true, backups -> restore(backups, backups.newest(), directory));
  }

  /** The same from the backup with this id. */
  public static BackupInfo restore(Path repository, Path directory, long id) {
    return withRepository(repository, true, backups -> restore(backups, id, directory));
  }

  private static BackupInfo restore(BackupRepository backups, long id, Path directory) {
    return backups.restore(
        id,
        new StoreDirectory(new LocalDisk(), requireNonNull(directory, "directory")),
        builder().tableSettings());
  }

  /** The backups in a repository, oldest first. */
  public static List<BackupInfo> listBackups(Path repository) {
    return withRepository(repository, true, BackupRepository::list);
  }

  /**
   * Reads and checks every file of every backup, and returns the backups.
   *
   * @throws dev.varve.error.CorruptionException at the first damage, which names the backups that
   *     it affects
   */
  public static List<BackupInfo> verifyBackups(Path repository) {
    return withRepository(repository, true, BackupRepository::verify);
  }

  /**
   * Deletes all but the newest {@code count} backups of each store, at least 1. Two backups are of
   * the same store if both {@link BackupInfo#storeId} and {@link BackupInfo#store} agree. One
   * without an identity is never deleted. Returns the ids of those deleted.
   */
  public static List<Long> keepLastBackups(Path repository, int count) {
    if (count < 1) {
      throw new IllegalArgumentException("at least 1 backup must be kept, not " + count);
    }
    return withRepository(repository, false, backups -> backups.keepLast(count));
  }

  private static <T> T withRepository(
      Path path, boolean readOnly, Function<BackupRepository, T> work) {
    try (Scheduler clock = new ThreadScheduler();
        BackupRepository backups =
            BackupRepository.open(
                new StoreDirectory(new LocalDisk(), requireNonNull(path, "repository")),
                readOnly,
                clock)) {
      return work.apply(backups);
    }
  }

  @Override
  public void put(byte[] key, byte[] value) {
    defaultKeyspace.put(key, value);
  }

  @Override
  public void put(byte[] key, byte[] value, Duration lifetime) {
    defaultKeyspace.put(key, value, lifetime);
  }

  @Override
  public void put(byte[] key, byte[] value, Instant deadline) {
    defaultKeyspace.put(key, value, deadline);
  }

  @Override
  public void add(byte[] key, long amount) {
    defaultKeyspace.add(key, amount);
  }

  @Override
  public void add(byte[] key, long amount, Duration lifetime) {
    defaultKeyspace.add(key, amount, lifetime);
  }

  @Override
  public void append(byte[] key, byte[] suffix) {
    defaultKeyspace.append(key, suffix);
  }

  @Override
  public void append(byte[] key, byte[] suffix, Duration lifetime) {
    defaultKeyspace.append(key, suffix, lifetime);
  }

  @Override
  public void delete(byte[] key) {
    defaultKeyspace.delete(key);
  }

  @Override
  public void deleteRange(KeyRange range) {
    defaultKeyspace.deleteRange(range);
  }

  @Override
  public boolean compareAndSet(byte[] key, byte @Nullable [] expected, byte @Nullable [] value) {
    return defaultKeyspace.compareAndSet(key, expected, value);
  }

  @Override
  public boolean compareAndSet(
      byte[] key, byte @Nullable [] expected, byte[] value, Duration lifetime) {
    return defaultKeyspace.compareAndSet(key, expected, value, lifetime);
  }

  @Override
  public byte @Nullable [] compute(byte[] key, Remapping function) {
    return defaultKeyspace.compute(key, function);
  }

  @Override
  public byte @Nullable [] compute(byte[] key, Remapping function, Duration lifetime) {
    return defaultKeyspace.compute(key, function, lifetime);
  }

  /**
   * Applies all of the batch or none of it. No reader, and no crash, ever shows a part.
   *
   * @return false if one of its conditions did not hold, so that nothing was written
   */
  public boolean write(WriteBatch batch) {
    return tryWrite(batch).isEmpty();
  }

  /**
   * The same, but returns the first condition that did not hold. Empty means that it was written.
   */
  public Optional<WriteBatch.Condition> tryWrite(WriteBatch batch) {
    return defaultKeyspace.write(batch);
  }

  /**
   * Runs the function in a transaction, commits that, and returns the function's result. After a
   * conflict it runs the function again, so that should do nothing outside the transaction, and
   * must not commit or close it. If the function throws, nothing is written.
   *
   * <p>It cannot starve: after three conflicts, the writes that would cause another wait for it.
   *
   * @throws IllegalStateException if the function keeps causing the conflict itself, by writing
   *     what it reads straight to the store
   * @throws dev.varve.error.ConflictException if it does that through another thread
   */
  public <T extends @Nullable Object> T transact(Function<Transaction, T> function) {
    return db.transact(requireNonNull(function, "function"));
  }

  /** Starts a transaction that the caller commits or closes, and runs again after a conflict. */
  public Transaction begin() {
    return db.begin();
  }

  /** Starts a bulk load. Nothing of it is visible until it commits. */
  public Ingestion ingest() {
    return db.ingest();
  }

  /** The store's own keys with codecs for keys and values. */
  public <K, V> TypedKeyspace<K, V> typed(Codec<K> keys, Codec<V> values) {
    return defaultKeyspace.typed(keys, values);
  }

  /** The keyspace of this name, created if need be. A name has from 1 to 255 bytes in UTF-8. */
  public Keyspace keyspace(String name) {
    return db.keyspaces().open(name);
  }

  /** The keyspace of this name, if there is one. */
  public Optional<Keyspace> findKeyspace(String name) {
    return db.keyspaces().find(name);
  }

  /**
   * Gives a keyspace a prefix rule, as {@link dev.varve.api.FilterPolicy#withPrefixes(String,
   * Prefixes)} does, for a program that learns its keys only as it runs. It applies to the
   * memtables and tables that are begun from now until the store is closed, and changes no answer.
   */
  public void filterPrefixes(Keyspace keyspace, Prefixes rule) {
    db.filterPrefixes(requireNonNull(keyspace, "keyspace"), requireNonNull(rule, "rule"));
  }

  /** The names of the keyspaces, sorted. The store's own keys are in none of them. */
  public List<String> keyspaces() {
    return db.keyspaces().names();
  }

  /**
   * Removes a keyspace with all its keys, in the time of one write, and returns whether it existed.
   */
  public boolean dropKeyspace(String name) {
    return db.keyspaces().drop(name);
  }

  /**
   * Opens the change feed of this name, created if need be. From then on the store keeps each
   * commit until the feed has acknowledged it, which about doubles the cost of an unsynced write. A
   * new feed may fall 1 GiB behind.
   *
   * @throws dev.varve.error.BrokenFeedException if it has fallen further behind, or the disk has
   *     run short
   * @throws IllegalStateException if it is open already
   * @throws UnsupportedOperationException if the store is read-only or {@link Durability#UNLOGGED}
   */
  public ChangeFeed changeFeed(String name) {
    return db.changeFeed(name, OptionalLong.empty());
  }

  /** The same, and sets how far the feed may fall behind. The store remembers that. */
  public ChangeFeed changeFeed(String name, long maxLagBytes) {
    if (maxLagBytes <= 0) {
      throw new IllegalArgumentException("maxLagBytes must be positive, but is " + maxLagBytes);
    }
    return db.changeFeed(name, OptionalLong.of(maxLagBytes));
  }

  /** Removes a change feed with what the store has kept for it, and returns whether it existed. */
  public boolean dropChangeFeed(String name) {
    return db.dropChangeFeed(name);
  }

  /**
   * Repeats a commit of another store, so that this one stays an exact copy of that. It remembers
   * its position in the same write. It can start as a {@link #checkpoint} or a restored {@link
   * #backup} of the other, or else with the first commit of a change feed, if it holds what that
   * feed's snapshot did.
   *
   * @return false if it has the commit already, so that nothing was written
   * @throws IllegalArgumentException if earlier commits are missing, or the commit is from another
   *     store than those before
   */
  public boolean apply(Commit commit) {
    return db.apply(requireNonNull(commit, "commit"));
  }

  /**
   * Lets a {@linkplain VarveBuilder#readOnly read-only} store see what opening it again would, at
   * the cost of what has changed. Reads go on meanwhile, and open scans and snapshots keep their
   * moment. A writer has nothing to catch up with.
   */
  public void refresh() {
    db.refresh();
  }

  /**
   * Makes a store in {@code directory}, which must be absent or empty, with every write that was
   * acknowledged before the call. Writes go on meanwhile. It flushes, and then links the tables, or
   * copies them to another file system. If it fails, what it leaves does not open.
   */
  public void checkpoint(Path directory) {
    db.copier().checkpoint(directory);
  }

  /**
   * Begins a checkpoint of exactly the writes so far, with none that comes after this has returned.
   * It starts a flush and does not wait for it, so a writer can mark its place and go on, while
   * another thread writes the checkpoint. It waits only if an earlier flush is still running.
   */
  public PendingCheckpoint beginCheckpoint() {
    return db.beginCheckpoint();
  }

  /**
   * Adds a backup with every write that was acknowledged before the call to a repository, which it
   * creates if the directory is absent or empty. It copies only the files that are not there yet,
   * and checks each. Writes go on meanwhile. It works on a store that is read-only, has failed or
   * has a full disk, and is safe to kill.
   */
  public BackupInfo backup(Path repository) {
    return db.copier().backup(repository);
  }

  @Override
  public Optional<Instant> expiresAt(byte[] key) {
    return defaultKeyspace.expiresAt(key);
  }

  @Override
  public Estimate estimate(KeyRange range) {
    return defaultKeyspace.estimate(range);
  }

  @Override
  public <K, V> ConcurrentNavigableMap<K, V> asMap(Codec<K> keys, Codec<V> values) {
    return defaultKeyspace.asMap(keys, values);
  }

  @Override
  public byte @Nullable [] get(byte[] key) {
    return defaultKeyspace.get(key);
  }

  @Override
  public int get(byte[] key, byte[] buffer) {
    return defaultKeyspace.get(key, buffer);
  }

  @Override
  public boolean contains(byte[] key) {
    return defaultKeyspace.contains(key);
  }

  @Override
  public List<byte @Nullable []> getAll(List<byte[]> keys) {
    return defaultKeyspace.getAll(keys);
  }

  @Override
  public Cursor cursor(KeyRange range) {
    return defaultKeyspace.cursor(range);
  }

  @Override
  public Scan scan(KeyRange range) {
    return defaultKeyspace.scan(range);
  }

  @Override
  public Scan scanReverse(KeyRange range) {
    return defaultKeyspace.scanReverse(range);
  }

  @Override
  public Explanation explain(byte[] key) {
    return defaultKeyspace.explain(key);
  }

  @Override
  public ScanExplanation explain(KeyRange range) {
    return defaultKeyspace.explain(range);
  }

  @Override
  public StoreReader withoutFilters() {
    return defaultKeyspace.withoutFilters();
  }

  /**
   * The store with all its keyspaces as it is now, for as long as the snapshot is open. It copies
   * nothing.
   */
  public Snapshot snapshot() {
    return db.snapshot();
  }

  /**
   * Makes every write so far survive a loss of power, whatever the durability mode. Concurrent
   * callers share one sync, and other calls go on meanwhile.
   */
  public void sync() {
    db.sync();
  }

  /**
   * A {@link #sync} that does not block. The future completes when every earlier write is durable,
   * or fails with the cause if the store has failed. It is done by the time that {@link #close}
   * returns.
   *
   * <p>What is chained to it runs on the thread that syncs, and holds up the next future. So chain
   * anything slow with an executor. It must never wait for another such future, but may call {@link
   * #sync}.
   */
  public CompletableFuture<@Nullable Void> syncAsync() {
    return db.syncAsync();
  }

  /** Writes the memtable out as a table, and waits for that. */
  public void flush() {
    db.flush();
  }

  /**
   * Flushes, then rewrites the tables of all keyspaces as one sorted run under the current filter
   * policy, and waits for that. It works on a few tables at a time, so it needs little free space,
   * and reads and writes go on meanwhile.
   *
   * @throws dev.varve.error.DiskFullException if a step has no room. It has first dropped what dead
   *     entries it could
   */
  public void compact() {
    db.compact(KeySpan.ALL);
  }

  /** As {@link Keyspace#compact}, for a range of the store's own keys. */
  public void compact(KeyRange range) {
    defaultKeyspace.compact(range);
  }

  /**
   * Waits until there is no background work left, including what a store starts only when writes
   * pause. While other threads keep writing, that may take as long as they do.
   */
  public void awaitIdle() {
    db.awaitIdle();
  }

  /**
   * Reads every file of the store and checks it. Reads and writes go on meanwhile.
   *
   * @throws dev.varve.error.CorruptionException at the first damage
   */
  public void verify() {
    db.verify(bytes -> {});
  }

  /** The counts since the store was opened, and its present size. */
  public Stats stats() {
    return db.stats();
  }

  /** Every table, by sorted run from newest to oldest, and within a run by key. */
  public List<TableInfo> tables() {
    return db.tables();
  }

  /**
   * Abandons any compaction, flushes, waits for calls in flight, ends open scans and releases the
   * directory. It flushes after a failure too, so every acknowledged write is durable if it
   * returns. A second call does nothing.
   *
   * @throws dev.varve.error.VarveException if the last writes could not be flushed. The store is
   *     closed all the same, and what its log holds comes back at the next open.
   */
  @Override
  public void close() {
    db.close();
  }
}
