/** The exceptions of a store. All are unchecked, and each names the file and the cause. */
@NullMarked
package dev.varve.error;

import org.jspecify.annotations.NullMarked;
