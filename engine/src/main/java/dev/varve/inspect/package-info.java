/** What the {@code varve} command sees of an open store beyond the public API. Not public API. */
@NullMarked
package dev.varve.inspect;

import org.jspecify.annotations.NullMarked;
