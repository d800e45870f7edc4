/**
 * Flush and compaction. {@link dev.varve.policy.CompactionPicker} chooses the tables and {@link
 * dev.varve.compaction.CompactionIterator} the entries, and neither opens a file itself. The rest
 * carries that out.
 */
@NullMarked
package dev.varve.compaction;

import org.jspecify.annotations.NullMarked;
