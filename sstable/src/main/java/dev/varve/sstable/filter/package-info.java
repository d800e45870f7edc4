/** The filter of a table: how it is built, laid out and asked. */
@NullMarked
package dev.varve.sstable.filter;

import org.jspecify.annotations.NullMarked;
