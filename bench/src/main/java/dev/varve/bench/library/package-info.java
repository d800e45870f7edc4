/** {@code varve bench library}: the stand-alone filters beside Guava's and FastFilter's. */
@NullMarked
package dev.varve.bench.library;

import org.jspecify.annotations.NullMarked;
