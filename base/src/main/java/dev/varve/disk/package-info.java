/** The seam that all file I/O goes through, and its implementation on the local file system. */
@NullMarked
package dev.varve.disk;

import org.jspecify.annotations.NullMarked;
