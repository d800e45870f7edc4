/** Generated keys and values that can be checked without being remembered. */
@NullMarked
package dev.varve.bench.data;

import org.jspecify.annotations.NullMarked;
