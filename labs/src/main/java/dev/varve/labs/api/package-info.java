/** What a student's file implements, and what it is given to work with. */
@NullMarked
package dev.varve.labs.api;

import org.jspecify.annotations.NullMarked;
