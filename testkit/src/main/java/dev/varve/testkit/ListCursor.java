package dev.varve.testkit;

import dev.varve.base.Direction;
import dev.varve.base.InternalCursor;
import java.util.HexFormat;
import java.util.List;

/** The simplest possible cursor, over a list. */
public final class ListCursor extends InternalCursor {
  private final List<KeyVersion> versions;
  private final int step;
  private int index;

  public ListCursor(List<KeyVersion> versions, Direction direction) {
    this.versions = versions.stream().sorted(KeyVersion.ORDER).toList();
    this.step = direction == Direction.FORWARD ? 1 : -1;
  }

  @Override
  public boolean seek(byte[] bound) {
    String hex = HexFormat.of().formatHex(bound);
    int before = (int) versions.stream().filter(v -> v.keyHex().compareTo(hex) < 0).count();
    index = step > 0 ? before - 1 : before;
    return next();
  }

  @Override
  public boolean next() {
    index += step;
    if (index < 0 || index >= versions.size()) {
      return false;
    }
    KeyVersion version = versions.get(index);
    key = version.key();
    keyLength = key.length;
    trailer = version.trailer();
    value = version.value();
    valueLength = value.length;
    return true;
  }
}
