/** Large values, which lie in files of their own. */
@NullMarked
package dev.varve.sstable.blob;

import org.jspecify.annotations.NullMarked;
