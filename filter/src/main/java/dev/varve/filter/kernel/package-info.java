/**
 * The arithmetic that the library's filters share with those of a store's tables. Not public API.
 */
@NullMarked
package dev.varve.filter.kernel;

import org.jspecify.annotations.NullMarked;
