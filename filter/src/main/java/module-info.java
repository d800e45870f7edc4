/** Approximate membership filters. They know nothing of storage. */
module dev.varve.filter {
  requires static transitive org.jspecify;
  requires com.dynatrace.hash4j;

  exports dev.varve.filter;
}
