/** Immutable sorted files. Not public API. */
@SuppressWarnings({"module", "requires-automatic"}) // The engine is compiled after this module.
module dev.varve.sstable {
  requires transitive dev.varve.base;
  requires dev.varve.filter;
  requires org.lz4.java;

  exports dev.varve.sstable to
      dev.varve.engine;
}
