/**
 * The commit path. A write starts in {@link dev.varve.write.KeyspaceWriter}, and {@link
 * dev.varve.write.CommitQueue} has its steps and the write lock.
 */
@NullMarked
package dev.varve.write;

import org.jspecify.annotations.NullMarked;
