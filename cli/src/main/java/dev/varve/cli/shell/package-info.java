/** The shell, and the verbs that only it has. */
@NullMarked
package dev.varve.cli.shell;

import org.jspecify.annotations.NullMarked;
