/** Checksummed opaque records in a file, and how to tell a torn tail from damage. */
@NullMarked
package dev.varve.wal;

import org.jspecify.annotations.NullMarked;
