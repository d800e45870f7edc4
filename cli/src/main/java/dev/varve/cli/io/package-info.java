/** How the commands meet files, terminals and people. It knows nothing of stores. */
@NullMarked
package dev.varve.cli.io;

import org.jspecify.annotations.NullMarked;
