/** The newest entries of a store, sorted in memory: an arena of bytes under a B+-tree. No I/O. */
@NullMarked
package dev.varve.memtable;

import org.jspecify.annotations.NullMarked;
