/** A binding for the Yahoo! Cloud Serving Benchmark, and a command that runs its stock client. */
@NullMarked
package dev.varve.bench.ycsb;

import org.jspecify.annotations.NullMarked;
