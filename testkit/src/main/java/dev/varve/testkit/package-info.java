/** Test doubles and contracts that the tests of several modules share. Never shipped. */
@NullMarked
package dev.varve.testkit;

import org.jspecify.annotations.NullMarked;
