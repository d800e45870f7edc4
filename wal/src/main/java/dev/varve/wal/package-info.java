/**
 * The encoding of write batches, the log of checksummed records that holds them, and how to tell
 * its torn tail from damage.
 */
@NullMarked
package dev.varve.wal;

import org.jspecify.annotations.NullMarked;
