/** Varve, an embedded LSM-tree key-value store. Start at {@link dev.varve.Varve}. */
@SuppressWarnings("module") // The command is compiled after this module.
module dev.varve.engine {
  requires transitive dev.varve.base;
  requires dev.varve.filter;
  requires dev.varve.memtable;
  requires dev.varve.sstable;
  requires dev.varve.wal;
  requires static java.management;

  exports dev.varve;
  exports dev.varve.api;

  // For dev.varve.Inspector: the manifest's format, and a scheduler that can be stepped by hand.
  // For the simulator: the compaction policy.
  exports dev.varve.manifest to
      dev.varve.cli;
  exports dev.varve.policy to
      dev.varve.labs,
      dev.varve.cli;
  exports dev.varve.task to
      dev.varve.cli;
}
