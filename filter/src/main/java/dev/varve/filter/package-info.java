/** Filters that answer "certainly not" or "maybe" about a key, in a few bits for each key. */
@NullMarked
package dev.varve.filter;

import org.jspecify.annotations.NullMarked;
