/**
 * What a {@link dev.varve.Varve} store takes and returns. The interfaces are for the store to
 * implement and the records for it to create: either may gain members.
 */
@NullMarked
package dev.varve.api;

import org.jspecify.annotations.NullMarked;
