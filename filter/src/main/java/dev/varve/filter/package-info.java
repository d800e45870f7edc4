/**
 * Filters that answer "certainly not" or "maybe" about a key, in a few bits for each key. Start at
 * {@link dev.varve.filter.Filter}. A senseless parameter is an {@link IllegalArgumentException}.
 */
@NullMarked
package dev.varve.filter;

import org.jspecify.annotations.NullMarked;
