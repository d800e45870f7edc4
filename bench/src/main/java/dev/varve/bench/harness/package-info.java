/** Runs JMH forks, and asks the operating system about files and I/O. */
@NullMarked
package dev.varve.bench.harness;

import org.jspecify.annotations.NullMarked;
