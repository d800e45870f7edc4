/** Hands out a lab, compiles a student's file, and runs each check in a JVM of its own. */
@NullMarked
package dev.varve.labs;

import org.jspecify.annotations.NullMarked;
