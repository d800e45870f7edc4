/** Background work as tasks, and time. Nothing outside this package starts a thread or sleeps. */
@NullMarked
package dev.varve.task;

import org.jspecify.annotations.NullMarked;
