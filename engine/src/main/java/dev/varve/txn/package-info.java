/** Optimistic transactions, and the turns that callers take when they keep losing conflicts. */
@NullMarked
package dev.varve.txn;

import org.jspecify.annotations.NullMarked;
