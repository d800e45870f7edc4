/** The encoded form of a batch of writes, which is also the payload of a log record. */
@NullMarked
package dev.varve.batch;

import org.jspecify.annotations.NullMarked;
