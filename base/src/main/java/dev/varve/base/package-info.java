/** How entries are spelt in bytes, ordered, looked up and walked, in memory and on disk alike. */
@NullMarked
package dev.varve.base;

import org.jspecify.annotations.NullMarked;
