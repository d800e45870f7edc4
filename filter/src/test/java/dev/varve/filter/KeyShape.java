package dev.varve.filter;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;

/** Families of keys on which weak hashing shows. Different numbers give different keys. */
public enum KeyShape {
  COUNTER,
  TEXT,
  LONG_SHARED_PREFIX;

  public byte[] key(int number) {
    return switch (this) {
      case COUNTER -> ByteBuffer.allocate(8).putLong(number).array();
      case TEXT -> ("user" + number).getBytes(UTF_8);
      case LONG_SHARED_PREFIX ->
          ("https://example.com/a/long/path/that/all/keys/share/" + number).getBytes(UTF_8);
    };
  }
}
