/**
 * A keyspace as a {@link java.util.concurrent.ConcurrentNavigableMap}, built on the public API
 * alone.
 */
@NullMarked
package dev.varve.map;

import org.jspecify.annotations.NullMarked;
