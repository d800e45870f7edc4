/** {@code varve lab}: starting and checking the course's labs. */
@NullMarked
package dev.varve.cli.lab;

import org.jspecify.annotations.NullMarked;
