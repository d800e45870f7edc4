/**
 * A keyspace as a {@link java.util.concurrent.ConcurrentNavigableMap}. It uses the public API and
 * the few operations that {@link dev.varve.map.MapSource} adds.
 */
@NullMarked
package dev.varve.map;

import org.jspecify.annotations.NullMarked;
