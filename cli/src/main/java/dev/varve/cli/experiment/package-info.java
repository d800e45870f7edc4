/** The experiments and diagrams that the shell, the explorer and the demo share. */
@NullMarked
package dev.varve.cli.experiment;

import org.jspecify.annotations.NullMarked;
