package dev.varve.bench.peers;

import static java.util.Objects.requireNonNull;

import dev.varve.Varve;
import dev.varve.VarveBuilder;
import dev.varve.api.Codecs;
import dev.varve.api.Compression;
import dev.varve.api.Cursor;
import dev.varve.api.Durability;
import dev.varve.api.Entry;
import dev.varve.api.FilterPolicy;
import dev.varve.api.Ingestion;
import dev.varve.api.KeyRange;
import dev.varve.api.Scan;
import dev.varve.api.Stats;
import dev.varve.api.StoreReader;
import dev.varve.api.WriteBatch;
import dev.varve.wal.Batch;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Varve on its defaults, apart from what the peer and the feature ask for. */
final class VarveEngine implements Engine.Lsm {
  private final Varve db;
  private final StoreReader reader;
  private @Nullable Cursor cursor;

  VarveEngine(Path directory, Peer peer, Feature feature) {
    VarveBuilder settings =
        Varve.builder()
            .durability(feature == Feature.SYNCED ? Durability.SYNCED : Durability.LOGGED)
            .compression(feature == Feature.ZSTD ? Compression.ZSTD : Compression.LZ4);
    if (peer == Peer.VARVE_RANGES) {
      settings.filter(FilterPolicy.bloom(10).withRanges(10));
    }
    db =
        (peer == Peer.VARVE || peer == Peer.VARVE_RANGES ? settings : settings.withoutRowCache())
            .open(directory);
    reader = peer == Peer.VARVE_UNFILTERED ? db.withoutFilters() : db;
  }

  @Override
  public void put(byte[] key, byte[] value) {
    db.put(key, value);
  }

  @Override
  public byte @Nullable [] get(byte[] key) {
    return reader.get(key);
  }

  @Override
  public List<byte @Nullable []> getAll(List<byte[]> keys) {
    return reader.getAll(keys);
  }

  @Override
  public void scan(byte[] start, int limit, Visitor visitor) {
    try (Scan scan = db.scan(KeyRange.from(start))) {
      Iterator<Entry> entries = scan.iterator();
      for (int i = 0; i < limit && entries.hasNext(); i++) {
        Entry entry = entries.next();
        visitor.visit(entry.key(), entry.value());
      }
    }
  }

  @Override
  public void seek(byte[] start, Visitor visitor) {
    if (cursor == null) {
      cursor = db.cursor(KeyRange.all());
    }
    if (cursor.seek(start)) {
      visitor.visit(cursor.key(), cursor.value());
    }
  }

  @Override
  public Batch batch() {
    WriteBatch batch = new WriteBatch();
    return new Batch() {
      @Override
      public void put(byte[] key, byte[] value) {
        batch.put(key, value);
      }

      @Override
      public void commit() {
        db.write(batch);
        batch.clear();
      }
    };
  }

  @Override
  public Batch ingestion() {
    Ingestion load = db.ingest();
    return new Batch() {
      @Override
      public void put(byte[] key, byte[] value) {
        load.put(key, value);
      }

      @Override
      public void commit() {
        load.commit();
      }
    };
  }

  @Override
  public void increment(byte[] key) {
    db.add(key, 1);
  }

  @Override
  public long counter(byte[] key) {
    byte[] value = db.get(key);
    return value == null ? 0 : Codecs.LONG.decode(value);
  }

  @Override
  public void append(byte[] key, byte[] suffix) {
    db.append(key, suffix);
  }

  @Override
  public void putDurably(byte[] key, byte[] value) {
    db.put(key, value);
    db.sync();
  }

  @Override
  public void update(byte[] first, byte[] second, BiConsumer<byte[], byte[]> change) {
    db.transact(
        tx -> {
          byte[] a = requireNonNull(tx.get(first));
          byte[] b = requireNonNull(tx.get(second));
          change.accept(a, b);
          tx.put(first, a);
          tx.put(second, b);
          return true;
        });
  }

  @Override
  public void settle() {
    db.flush();
    db.awaitIdle();
  }

  @Override
  public void compactFully() {
    db.compact();
  }

  @Override
  public int sortedRuns() {
    return db.stats().sortedRuns();
  }

  @Override
  public long diskBytes() {
    Stats stats = db.stats();
    return stats.tableBytes() + stats.blobBytes();
  }

  @Override
  public void close() {
    db.close();
  }
}
