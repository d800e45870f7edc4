package dev.varve.bench.peers;

import dev.varve.util.Bytes;
import dev.varve.wal.Batch;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.rocksdb.CompactRangeOptions;
import org.rocksdb.EnvOptions;
import org.rocksdb.FlushOptions;
import org.rocksdb.IngestExternalFileOptions;
import org.rocksdb.LevelMetaData;
import org.rocksdb.OptimisticTransactionDB;
import org.rocksdb.Options;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.SstFileWriter;
import org.rocksdb.Transaction;
import org.rocksdb.WriteBatch;
import org.rocksdb.WriteOptions;

/** RocksDB through RocksJava. */
final class RocksEngine implements Engine.Lsm {
  static {
    RocksDB.loadLibrary();
  }

  private static final byte[] ONE = {1, 0, 0, 0, 0, 0, 0, 0};

  private interface Call<T extends @Nullable Object> {
    T run() throws RocksDBException;
  }

  private interface Action {
    void run() throws RocksDBException;
  }

  private final Path directory;
  private final Options options;
  private final WriteOptions writeOptions;
  private final WriteOptions synced = new WriteOptions().setSync(true);
  private final ReadOptions readOptions = new ReadOptions();
  private final RocksDB db;
  private @Nullable RocksIterator reused;
  private @Nullable Transaction transaction;

  RocksEngine(Path directory, Peer peer, Feature feature) {
    this.directory = directory;
    this.options = RocksSettings.of(peer, feature);
    this.writeOptions = new WriteOptions().setSync(feature == Feature.SYNCED);
    this.db =
        call(
            () ->
                feature == Feature.TRANSACTIONS
                    ? OptimisticTransactionDB.open(options, directory.toString())
                    : RocksDB.open(options, directory.toString()));
  }

  private static <T extends @Nullable Object> T call(Call<T> call) {
    try {
      return call.run();
    } catch (RocksDBException e) {
      throw new IllegalStateException(e);
    }
  }

  private static void run(Action action) {
    try {
      action.run();
    } catch (RocksDBException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public void put(byte[] key, byte[] value) {
    run(() -> db.put(writeOptions, key, value));
  }

  @Override
  public byte @Nullable [] get(byte[] key) {
    return call(() -> db.get(readOptions, key));
  }

  @Override
  public List<byte @Nullable []> getAll(List<byte[]> keys) {
    return call(() -> db.multiGetAsList(readOptions, keys));
  }

  @Override
  public void scan(byte[] start, int limit, Visitor visitor) {
    try (RocksIterator entries = db.newIterator(readOptions)) {
      entries.seek(start);
      for (int left = limit; entries.isValid(); entries.next()) {
        visitor.visit(entries.key(), entries.value());
        if (--left == 0) {
          break;
        }
      }
    }
  }

  @Override
  public void seek(byte[] start, Visitor visitor) {
    if (reused == null) {
      reused = db.newIterator(readOptions);
    }
    reused.seek(start);
    if (reused.isValid()) {
      visitor.visit(reused.key(), reused.value());
    }
  }

  @Override
  public Batch batch() {
    WriteBatch batch = new WriteBatch();
    return new Batch() {
      @Override
      public void put(byte[] key, byte[] value) {
        run(() -> batch.put(key, value));
      }

      @Override
      public void commit() {
        run(() -> db.write(writeOptions, batch));
        batch.clear();
      }
    };
  }

  @Override
  public Batch ingestion() {
    String file = directory.resolve("ingested").toString();
    SstFileWriter writer = new SstFileWriter(new EnvOptions(), options);
    run(() -> writer.open(file));
    return new Batch() {
      @Override
      public void put(byte[] key, byte[] value) {
        run(() -> writer.put(key, value));
      }

      @Override
      public void commit() {
        try (writer;
            IngestExternalFileOptions move = new IngestExternalFileOptions().setMoveFiles(true)) {
          run(writer::finish);
          run(() -> db.ingestExternalFile(List.of(file), move));
        }
      }
    };
  }

  @Override
  public void increment(byte[] key) {
    run(() -> db.merge(writeOptions, key, ONE));
  }

  @Override
  public long counter(byte[] key) {
    byte[] value = get(key);
    return value == null ? 0 : Bytes.getLong(value, 0);
  }

  @Override
  public void append(byte[] key, byte[] suffix) {
    run(() -> db.merge(writeOptions, key, suffix));
  }

  @Override
  public void putDurably(byte[] key, byte[] value) {
    run(() -> db.put(synced, key, value));
  }

  /** For one thread, so it meets no conflict, and can reuse its transaction as RocksDB advises. */
  @Override
  public void update(byte[] first, byte[] second, BiConsumer<byte[], byte[]> change) {
    OptimisticTransactionDB store = (OptimisticTransactionDB) db;
    Transaction tx =
        transaction == null
            ? store.beginTransaction(writeOptions)
            : store.beginTransaction(writeOptions, transaction);
    transaction = tx;
    run(
        () -> {
          byte[] a = tx.getForUpdate(readOptions, first, true);
          byte[] b = tx.getForUpdate(readOptions, second, true);
          change.accept(a, b);
          tx.put(first, a);
          tx.put(second, b);
          tx.commit();
        });
  }

  @Override
  public void settle() {
    try (FlushOptions wait = new FlushOptions().setWaitForFlush(true)) {
      run(() -> db.flush(wait));
    }
    // Universal compaction can stay pending for good, with nothing that it is willing to merge.
    for (int quiet = 0; quiet < (property("compaction-pending") > 0 ? 25 : 1); ) {
      LockSupport.parkNanos(2_000_000);
      quiet =
          property("num-running-compactions") + property("num-running-flushes") > 0 ? 0 : quiet + 1;
    }
  }

  private long property(String name) {
    return call(() -> db.getLongProperty("rocksdb." + name));
  }

  @Override
  public void compactFully() {
    try (CompactRangeOptions all =
        new CompactRangeOptions()
            .setBottommostLevelCompaction(
                CompactRangeOptions.BottommostLevelCompaction.kForceOptimized)) {
      run(() -> db.compactRange(db.getDefaultColumnFamily(), null, null, all));
    }
  }

  @Override
  public int sortedRuns() {
    int runs = 0;
    for (LevelMetaData level : db.getColumnFamilyMetaData().levels()) {
      runs += level.level() == 0 ? level.files().size() : Math.min(1, level.files().size());
    }
    return runs;
  }

  @Override
  public long diskBytes() {
    return property("live-sst-files-size") + property("live-blob-file-size");
  }

  @Override
  public void close() {
    if (reused != null) {
      reused.close();
    }
    if (transaction != null) {
      transaction.close();
    }
    db.close();
    synced.close();
    readOptions.close();
    writeOptions.close();
    options.close();
  }
}
