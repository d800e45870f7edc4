/**
 * The explorer: a server on loopback, and the JSON that its page draws. The page is in the
 * resources.
 */
@NullMarked
package dev.varve.cli.explore;

import org.jspecify.annotations.NullMarked;
