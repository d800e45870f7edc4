/** Input and output for the commands: arguments, files and terminals. It does not use stores. */
@NullMarked
package dev.varve.cli.io;

import org.jspecify.annotations.NullMarked;
