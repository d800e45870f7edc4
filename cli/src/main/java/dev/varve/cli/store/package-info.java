/**
 * The store that a command works on: a user's directory, or a scratch store that moves by steps.
 */
@NullMarked
package dev.varve.cli.store;

import org.jspecify.annotations.NullMarked;
