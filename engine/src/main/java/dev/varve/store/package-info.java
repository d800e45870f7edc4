/** Opening, recovering, checking and closing a store: where the parts are put together. */
@NullMarked
package dev.varve.store;

import org.jspecify.annotations.NullMarked;
