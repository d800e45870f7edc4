/** Results as a table on the terminal, as CSV, and as one self-contained HTML page. */
@NullMarked
package dev.varve.bench.report;

import org.jspecify.annotations.NullMarked;
