/**
 * Threads, time and waiting, and whether the store has failed or is closing. Nothing else in the
 * engine starts a thread.
 */
@NullMarked
package dev.varve.task;

import org.jspecify.annotations.NullMarked;
