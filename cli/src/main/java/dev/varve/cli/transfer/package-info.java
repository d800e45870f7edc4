/** Moves entries between a store and CSV, TSV, JSON Lines or a list of keys, a row at a time. */
@NullMarked
package dev.varve.cli.transfer;

import org.jspecify.annotations.NullMarked;
