/** Immutable sorted files. Not public API. */
@SuppressWarnings("module") // The engine is compiled after this module.
module dev.varve.sstable {
  requires transitive dev.varve.base;
  requires dev.varve.filter;
  requires static com.github.luben.zstd_jni;

  exports dev.varve.sstable to
      dev.varve.engine,
      dev.varve.cli;
  exports dev.varve.sstable.blob to
      dev.varve.engine,
      dev.varve.cli;
  exports dev.varve.sstable.block to
      dev.varve.engine,
      dev.varve.cli;
  exports dev.varve.sstable.cache to
      dev.varve.engine,
      dev.varve.cli;
  exports dev.varve.sstable.filter to
      dev.varve.engine,
      dev.varve.cli;
}
