/** {@code varve simulate}: compaction policies side by side. */
@NullMarked
package dev.varve.cli.simulator;

import org.jspecify.annotations.NullMarked;
