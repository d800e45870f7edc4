package dev.varve.base;

/** The way in which a {@link Cursor} walks. */
public enum Direction {
  FORWARD,
  BACKWARD
}
