/** Sorted entries in memory. Not public API. */
@SuppressWarnings("module") // The engine is compiled after this module.
module dev.varve.memtable {
  requires transitive dev.varve.base;
  requires dev.varve.filter;

  exports dev.varve.memtable to
      dev.varve.engine;
}
