/** The {@code varve} command. Data goes to standard output, and messages to standard error. */
@NullMarked
package dev.varve.cli;

import org.jspecify.annotations.NullMarked;
