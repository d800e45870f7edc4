/**
 * Keyspaces: their names, and the verbs that each puts on the one read path and the one write path.
 */
@NullMarked
package dev.varve.keyspace;

import org.jspecify.annotations.NullMarked;
