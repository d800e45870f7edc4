/**
 * Short programs that each stand alone: {@code java -cp cli/target/varve.jar FILE.java} runs one.
 */
@NullMarked
package dev.varve.examples;

import org.jspecify.annotations.NullMarked;
