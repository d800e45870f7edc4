/** Work on a store as a whole: verifying, copying and salvaging it. */
@NullMarked
package dev.varve.tools;

import org.jspecify.annotations.NullMarked;
