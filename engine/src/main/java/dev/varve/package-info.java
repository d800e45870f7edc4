/** The store and its builder. The types that they take and return are in {@link dev.varve.api}. */
@NullMarked
package dev.varve;

import org.jspecify.annotations.NullMarked;
