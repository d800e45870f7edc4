/** Runs compaction policies on a model of a store, with no disk. */
@NullMarked
package dev.varve.cli.simulator;

import org.jspecify.annotations.NullMarked;
