/**
 * One immutable sorted file: data blocks, an index, a filter and a footer. It knows nothing of
 * levels. Start at {@link dev.varve.sstable.Table} and {@link dev.varve.sstable.TableWriter}.
 */
@NullMarked
package dev.varve.sstable;

import org.jspecify.annotations.NullMarked;
