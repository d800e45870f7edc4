/** {@code varve filter}: sizing, building and asking filters that stand alone. */
@NullMarked
package dev.varve.cli.filter;

import org.jspecify.annotations.NullMarked;
