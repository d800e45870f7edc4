package dev.varve.read;

import org.jspecify.annotations.Nullable;

/** A key's value, or null, with its deadline. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record Current(byte @Nullable [] value, long deadline) {}
