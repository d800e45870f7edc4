package dev.varve.inspect;

import dev.varve.api.TableInfo;
import dev.varve.sstable.TableProperties;

/** A table in its place in the tree. The keys of its properties still have their keyspace. */
public record PlacedTable(TableInfo info, TableProperties properties) {
  public String name() {
    return info.name();
  }
}
