/** Bulk loading: puts are sorted into tables, which then join the store as one write. */
@NullMarked
package dev.varve.ingest;

import org.jspecify.annotations.NullMarked;
