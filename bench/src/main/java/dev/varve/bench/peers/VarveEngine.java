package dev.varve.bench.peers;

import dev.varve.Varve;
import dev.varve.api.Durability;
import dev.varve.api.Entry;
import dev.varve.api.FileAccess;
import dev.varve.api.KeyRange;
import dev.varve.api.Scan;
import dev.varve.api.StoreReader;
import java.nio.file.Path;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/** Varve on its defaults. */
final class VarveEngine implements Engine {
  private final Varve db;
  private final StoreReader reader;

  VarveEngine(Path directory, boolean synced, FileAccess access, boolean filters) {
    db =
        Varve.builder()
            .durability(synced ? Durability.SYNCED : Durability.LOGGED)
            .fileAccess(access)
            .open(directory);
    reader = filters ? db : db.withoutFilters();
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
    return db.stats().tableBytes();
  }

  @Override
  public void close() {
    db.close();
  }
}
