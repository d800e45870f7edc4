/** Numbers in byte arrays, bytes as text for people, and the logger. */
@NullMarked
package dev.varve.util;

import org.jspecify.annotations.NullMarked;
