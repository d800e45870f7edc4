/**
 * Gets, scans and snapshots. Each starts in {@link dev.varve.read.KeyspaceReader}, and {@link
 * dev.varve.read.Lookup} has the whole order of a get.
 */
@NullMarked
package dev.varve.read;

import org.jspecify.annotations.NullMarked;
