package dev.varve.api;

/** How tables are read. */
public enum FileAccess {
  /**
   * The default. Tables are mapped while the store is smaller than half of the memory that the
   * process may use beyond its heap, and read positionally after that.
   */
  AUTO,

  /**
   * Through memory mappings: fastest when the data is in the page cache. Tables past the 8,192nd
   * are read positionally.
   */
  MAPPED,

  /** With a system call for each read, which fetches least from the device when data is cold. */
  POSITIONAL
}
