/** The caches of a memory budget: one for filters and indexes, and one for rows. */
@NullMarked
package dev.varve.sstable.cache;

import org.jspecify.annotations.NullMarked;
