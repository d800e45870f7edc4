/** {@code varve bench}: JMH benchmarks with a command line and reports. */
@NullMarked
package dev.varve.bench;

import org.jspecify.annotations.NullMarked;
