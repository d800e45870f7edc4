/** Room on the disk: keeping some free, going on after it has filled, and finding dead data. */
@NullMarked
package dev.varve.space;

import org.jspecify.annotations.NullMarked;
