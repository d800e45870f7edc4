/** Approximate membership filters. They need no other part of Varve. */
@SuppressWarnings("module") // The modules named below are compiled after this one.
module dev.varve.filter {
  requires static transitive org.jspecify;
  requires com.dynatrace.hash4j;

  exports dev.varve.filter;
  exports dev.varve.filter.kernel to
      dev.varve.memtable,
      dev.varve.sstable,
      dev.varve.engine,
      dev.varve.cli;
}
