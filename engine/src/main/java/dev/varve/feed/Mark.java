package dev.varve.feed;

import dev.varve.base.ByteReader;
import dev.varve.base.ByteWriter;
import dev.varve.wal.Position;

/**
 * A position, with the number and the size of all commits that the {@link Outbox} has taken up to
 * it. The difference of two marks is a feed's lag.
 */
record Mark(Position position, long commits, long bytes) {
  long sequence() {
    return position.sequence();
  }

  void encode(ByteWriter out) {
    position.encode(out);
    out.putVarint(commits);
    out.putVarint(bytes);
  }

  static Mark decode(ByteReader in) {
    return new Mark(Position.decode(in), in.getVarint(), in.getVarint());
  }
}
