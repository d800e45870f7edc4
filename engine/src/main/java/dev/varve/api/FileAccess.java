package dev.varve.api;

/** How tables are read. */
public enum FileAccess {
  /**
   * The default. A table is read through a mapping while the pages that reads ask for are in
   * memory, and positionally while they are not. A store is not mapped at all unless it fits,
   * beside what the JVM's other stores have mapped, in half of the memory that the process may use
   * beyond its heap.
   */
  AUTO,

  /**
   * Through memory mappings: fastest when the data is in the page cache. Tables that the process
   * has no room to map are read positionally.
   */
  MAPPED,

  /** With a system call for each read, which fetches least from the device when data is cold. */
  POSITIONAL
}
