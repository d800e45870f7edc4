/** The experiments and pictures that the shell, the explorer and the demo share. */
@NullMarked
package dev.varve.cli.lab;

import org.jspecify.annotations.NullMarked;
