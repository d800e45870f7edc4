/** Blocks: how they are compressed, checksummed, written and read. */
@NullMarked
package dev.varve.sstable.block;

import org.jspecify.annotations.NullMarked;
