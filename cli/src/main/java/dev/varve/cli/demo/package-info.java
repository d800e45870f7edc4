/** {@code varve demo}: what filters save, shown on a real store. */
@NullMarked
package dev.varve.cli.demo;

import org.jspecify.annotations.NullMarked;
