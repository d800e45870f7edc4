package dev.varve.tree;

import dev.varve.api.FilterPolicy;
import dev.varve.api.TableInfo;
import dev.varve.base.StoredKey;
import dev.varve.sstable.Table;
import dev.varve.sstable.TableProperties;
import java.util.Collection;

/** An open table under its file number. */
public record TableFile(long number, Table table) {
  public TableProperties properties() {
    return table.properties();
  }

  public byte[] smallest() {
    return properties().smallest();
  }

  public byte[] largest() {
    return properties().largest();
  }

  public Span span() {
    return new Span(smallest(), largest());
  }

  public long bytes() {
    return table.bytes();
  }

  public static long bytes(Collection<TableFile> tables) {
    return tables.stream().mapToLong(TableFile::bytes).sum();
  }

  public TableInfo describe(int level, int run) {
    TableProperties properties = properties();
    return new TableInfo(
        StoreDirectory.tableName(number),
        level,
        run,
        bytes(),
        properties.keys(),
        StoredKey.keyspace(smallest()),
        StoredKey.userKey(smallest()),
        StoredKey.keyspace(largest()),
        StoredKey.userKey(largest()),
        switch (properties.filter().kind()) {
          case NONE -> FilterPolicy.Type.NONE;
          case BLOOM -> FilterPolicy.Type.BLOOM;
          case RIBBON -> FilterPolicy.Type.RIBBON;
        },
        properties.filterBitsPerKey(),
        properties.filter().predictedRate());
  }

  public Manifest.TableEntry entry() {
    return new Manifest.TableEntry(number, bytes(), span());
  }
}
