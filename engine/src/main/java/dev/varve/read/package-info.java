/** The one lookup path, scans and snapshots. Start at {@link dev.varve.read.Lookup}. */
@NullMarked
package dev.varve.read;

import org.jspecify.annotations.NullMarked;
