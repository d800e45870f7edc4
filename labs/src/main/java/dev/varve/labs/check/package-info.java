/** The checks of each lab, and the search for a smallest case that fails. */
@NullMarked
package dev.varve.labs.check;

import org.jspecify.annotations.NullMarked;
