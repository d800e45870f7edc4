/**
 * The one write path, from a batch to the log and the memtable. Start at {@link
 * dev.varve.write.WritePath}.
 */
@NullMarked
package dev.varve.write;

import org.jspecify.annotations.NullMarked;
