/** Varve, an embedded LSM-tree key-value store. Start at {@link dev.varve.Varve}. */
module dev.varve.engine {
  requires transitive dev.varve.base;
  requires dev.varve.filter;
  requires dev.varve.memtable;
  requires dev.varve.sstable;
  requires dev.varve.wal;
  requires static java.management;

  exports dev.varve;
  exports dev.varve.api;
}
