/** The files that students start from. */
@NullMarked
package dev.varve.labs.starters;

import org.jspecify.annotations.NullMarked;
