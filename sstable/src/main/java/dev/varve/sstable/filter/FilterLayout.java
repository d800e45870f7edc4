package dev.varve.sstable.filter;

import dev.varve.base.ByteReader;
import dev.varve.base.ByteWriter;
import dev.varve.base.MalformedException;
import dev.varve.filter.kernel.BloomLines;
import dev.varve.filter.kernel.RibbonRows;
import dev.varve.sstable.block.BlockFormat;
import dev.varve.sstable.block.BlockHandle;
import java.util.Arrays;
import java.util.BitSet;
import java.util.function.IntFunction;

/**
 * The shape of a table's filter block: equal partitions, each a filter of its own in its own block.
 * The low half of a key's hash picks the partition, so a query needs no index and reads at most one
 * block of the filter.
 *
 * @param offset where the first partition starts
 * @param partitionWords the longs in each partition
 * @param probes the bits that a Bloom filter sets for each key
 * @param predictedRate the share of absent keys that it should let through
 */
public record FilterLayout(
    FilterKind kind,
    long offset,
    int partitions,
    int partitionWords,
    int probes,
    double predictedRate) {
  static final int MAX_PARTITION_WORDS = 512;

  /** The lines in each partition of a Bloom filter. */
  public int lines() {
    return partitionWords / BloomLines.LINE_WORDS;
  }

  public boolean mightContain(long[] partition, long hash) {
    return kind == FilterKind.BLOOM
        ? BloomLines.mightContain(partition, lines(), probes, hash)
        : RibbonRows.mightContain(partition, hash);
  }

  /** Where in its partition the line of a Bloom filter starts that this hash is in. */
  public int firstWordOf(long hash) {
    return BloomLines.line(lines(), hash) * BloomLines.LINE_WORDS;
  }

  public FilterProbe probe(int number, long[] partition, long hash) {
    if (kind == FilterKind.RIBBON) {
      RibbonRows.Probe row = RibbonRows.probe(partition, hash);
      IntFunction<String> digits =
          value ->
              Long.toBinaryString(Integer.toUnsignedLong(value) | 1L << row.bits()).substring(1);
      return new FilterProbe.Ribbon(
          number,
          partitions,
          row.firstSlot(),
          row.slots(),
          digits.apply(row.xor()),
          digits.apply(row.fingerprint()));
    }
    int line = BloomLines.line(lines(), hash);
    return new FilterProbe.Bloom(
        number,
        partitions,
        line,
        BitSet.valueOf(partition)
            .get(line * BloomLines.LINE_BITS, (line + 1) * BloomLines.LINE_BITS),
        Arrays.stream(BloomLines.positions(probes, hash)).boxed().toList());
  }

  public BlockHandle handle(int partition) {
    int length = partitionWords * Long.BYTES + BlockFormat.TRAILER_BYTES;
    return new BlockHandle(offset + (long) partition * length, length);
  }

  public long end() {
    return handle(partitions).offset();
  }

  public long[] decodePartition(ByteReader in) {
    long[] words = in.getLongs(partitionWords);
    MalformedException.check(
        kind != FilterKind.RIBBON || RibbonRows.isWellFormed(words), "a filter has a wrong size");
    return words;
  }

  /** The size of the filter's bits, without the blocks round them. */
  public long bytes() {
    return (long) partitions * partitionWords * Long.BYTES;
  }

  public void encode(ByteWriter out) {
    out.putByte(kind.code());
    out.putVarint(offset);
    out.putVarint(partitions);
    out.putVarint(partitionWords);
    out.putVarint(probes);
    out.putLong(Double.doubleToLongBits(predictedRate));
  }

  public static FilterLayout decode(ByteReader in) {
    FilterLayout layout =
        new FilterLayout(
            FilterKind.of(in.getByte()),
            in.getVarint(),
            in.getVarint(Integer.MAX_VALUE),
            in.getVarint(MAX_PARTITION_WORDS),
            in.getVarint(BloomLines.MAX_PROBES),
            Double.longBitsToDouble(in.getLong()));
    MalformedException.check(
        layout.kind == FilterKind.NONE
            ? layout.partitions == 0
            : layout.partitions > 0 && (layout.kind == FilterKind.RIBBON || layout.lines() > 0),
        "the filter has an impossible shape");
    return layout;
  }
}
