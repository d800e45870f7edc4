package dev.varve.base;

/** The way in which a {@link InternalCursor} walks. */
public enum Direction {
  FORWARD,
  BACKWARD
}
