/** Puts the parts of a store together: opening and recovery, closing, and statistics. */
@NullMarked
package dev.varve.db;

import org.jspecify.annotations.NullMarked;
