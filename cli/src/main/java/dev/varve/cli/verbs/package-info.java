/** The commands on a store. Each is written once, for the command line and the shell alike. */
@NullMarked
package dev.varve.cli.verbs;

import org.jspecify.annotations.NullMarked;
