/** Named keyspaces. To the rest of the engine, one is only a number in front of each key. */
@NullMarked
package dev.varve.keyspace;

import org.jspecify.annotations.NullMarked;
