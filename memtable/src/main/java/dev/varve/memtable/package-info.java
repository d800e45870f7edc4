/**
 * The newest entries of a store, in memory: an arena of bytes, found by hash and sorted on demand.
 * No I/O.
 */
@NullMarked
package dev.varve.memtable;

import org.jspecify.annotations.NullMarked;
