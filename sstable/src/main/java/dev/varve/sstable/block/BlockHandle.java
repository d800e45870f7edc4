package dev.varve.sstable.block;

import dev.varve.base.ByteReader;
import dev.varve.base.ByteWriter;

/** Where a block lies in a table, its trailer included. */
public record BlockHandle(long offset, int length) {
  public long end() {
    return offset + length;
  }

  public void encode(ByteWriter out) {
    out.putVarint(offset);
    out.putVarint(length);
  }

  public static BlockHandle decode(ByteReader in) {
    return new BlockHandle(in.getVarint(), in.getVarint(Integer.MAX_VALUE));
  }
}
