/** {@code varve bench filters}: point reads with and without filters, over a grid of settings. */
@NullMarked
package dev.varve.bench.filters;

import org.jspecify.annotations.NullMarked;
