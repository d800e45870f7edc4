package dev.varve.api;

/**
 * A key of two parts.
 *
 * @param first the part that sorts first
 * @param second the part that breaks ties
 */
public record Pair<A, B>(A first, B second) {}
