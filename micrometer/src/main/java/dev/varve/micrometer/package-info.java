/** Publishes a store's statistics through Micrometer. */
@NullMarked
package dev.varve.micrometer;

import org.jspecify.annotations.NullMarked;
