package dev.varve.api;

/**
 * How tables are read.
 *
 * <p>{@link #AUTO} goes by size alone on Windows. Linux does not say what is cached of a file that
 * the process neither owns nor may write, so it reads those positionally.
 *
 * <p>The JVM's stores together take at most a quarter of the process's descriptors for reading, and
 * read-only stores another quarter for files that a writer might delete; further such files are
 * mapped. They take at most a quarter of its mappings, and half of its free address space.
 */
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
