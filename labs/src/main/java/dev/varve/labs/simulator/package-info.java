/** A model of a store with no disk, in which compaction policies are compared. */
@NullMarked
package dev.varve.labs.simulator;

import org.jspecify.annotations.NullMarked;
