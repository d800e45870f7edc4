/** What the storage modules share. Only the exceptions are public API. */
@SuppressWarnings("module") // The modules named below are compiled after this one.
module dev.varve.base {
  requires static jdk.management;
  requires static transitive org.jspecify;

  exports dev.varve.error;
  exports dev.varve.base to
      dev.varve.labs,
      dev.varve.wal,
      dev.varve.memtable,
      dev.varve.sstable,
      dev.varve.engine,
      dev.varve.cli;
  exports dev.varve.util to
      dev.varve.labs,
      dev.varve.wal,
      dev.varve.memtable,
      dev.varve.sstable,
      dev.varve.engine,
      dev.varve.cli;
  exports dev.varve.disk to
      dev.varve.wal,
      dev.varve.sstable,
      dev.varve.engine,
      dev.varve.cli;
}
