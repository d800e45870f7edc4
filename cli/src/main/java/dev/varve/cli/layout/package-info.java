/** Annotates the bytes of a table, a log or a manifest, damaged or not. */
@NullMarked
package dev.varve.cli.layout;

import org.jspecify.annotations.NullMarked;
