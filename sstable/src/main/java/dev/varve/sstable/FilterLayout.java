package dev.varve.sstable;

import dev.varve.base.ByteReader;
import dev.varve.base.ByteWriter;
import dev.varve.base.MalformedException;
import dev.varve.filter.kernel.BloomLines;
import dev.varve.filter.kernel.RibbonRows;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.BitSet;

/**
 * The shape of a table's filter block: equal parts, each a filter of its own in its own frame. The
 * low half of a key's hash picks the part, so a query needs no index and reads at most one.
 *
 * @param offset where the first part starts
 * @param partWords the longs in each part
 * @param probes the bits that a Bloom filter sets for each key
 * @param predictedRate the share of absent keys that it should let through
 */
public record FilterLayout(
    FilterKind kind, long offset, int parts, int partWords, int probes, double predictedRate) {
  static final int MAX_PART_WORDS = 512;

  /** The lines in each part of a Bloom filter. */
  public int lines() {
    return partWords / BloomLines.LINE_WORDS;
  }

  boolean mightContain(long[] part, long hash) {
    return kind == FilterKind.BLOOM
        ? BloomLines.mightContain(part, lines(), probes, hash)
        : RibbonRows.mightContain(part, hash);
  }

  FilterProbe probe(int number, long[] part, long hash) {
    int line = BloomLines.line(lines(), hash);
    return new FilterProbe(
        number,
        line,
        BitSet.valueOf(part).get(line * BloomLines.LINE_BITS, (line + 1) * BloomLines.LINE_BITS),
        Arrays.stream(BloomLines.positions(probes, hash)).boxed().toList());
  }

  BlockHandle extent(int part) {
    int length = partWords * Long.BYTES + BlockFormat.TRAILER_BYTES;
    return new BlockHandle(offset + (long) part * length, length);
  }

  long[] decodePart(ByteReader in) {
    long[] words = new long[partWords];
    int length = partWords * Long.BYTES;
    ByteBuffer.wrap(in.array(), in.skip(length), length)
        .order(ByteOrder.LITTLE_ENDIAN)
        .asLongBuffer()
        .get(words);
    MalformedException.check(
        kind != FilterKind.RIBBON || RibbonRows.isWellFormed(words), "a filter has a wrong size");
    return words;
  }

  /** The size of the filter's bits, without the frames round them. */
  public long bytes() {
    return (long) parts * partWords * Long.BYTES;
  }

  void encode(ByteWriter out) {
    out.putByte(kind.code());
    out.putVarint(offset);
    out.putVarint(parts);
    out.putVarint(partWords);
    out.putVarint(probes);
    out.putLong(Double.doubleToLongBits(predictedRate));
  }

  static FilterLayout decode(ByteReader in) {
    FilterLayout layout =
        new FilterLayout(
            FilterKind.of(in.getByte()),
            in.getVarint(),
            in.getVarint(Integer.MAX_VALUE),
            in.getVarint(MAX_PART_WORDS),
            in.getVarint(BloomLines.MAX_PROBES),
            Double.longBitsToDouble(in.getLong()));
    MalformedException.check(
        layout.kind == FilterKind.NONE
            ? layout.parts == 0
            : layout.parts > 0 && (layout.kind == FilterKind.RIBBON || layout.lines() > 0),
        "the filter has an impossible shape");
    return layout;
  }
}
