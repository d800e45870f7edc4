/** Change feeds. Start at {@code Outbox}. */
@NullMarked
package dev.varve.feed;

import org.jspecify.annotations.NullMarked;
