package dev.varve.sstable;

import dev.varve.base.ByteWriter;
import dev.varve.filter.kernel.BloomLines;
import dev.varve.filter.kernel.KeyHash;
import dev.varve.filter.kernel.RibbonRows;
import java.util.Arrays;
import java.util.stream.LongStream;

/** Collects the hashes of a table's keys, and builds the filter once their number is known. */
final class FilterWriter {
  private final FilterKind kind;
  private final double bitsPerKey;
  private final LongStream.Builder hashes = LongStream.builder();

  FilterWriter(FilterKind kind, double bitsPerKey) {
    this.kind = kind;
    this.bitsPerKey = bitsPerKey;
  }

  void add(byte[] storedKey, int length) {
    if (kind != FilterKind.NONE) {
      hashes.add(StoredKeyHash.of(storedKey, length));
    }
  }

  FilterLayout finish(BlockWriter out, long keys) {
    double words = keys * bitsPerKey / Long.SIZE;
    int parts = (int) Math.ceil(words / FilterLayout.MAX_PART_WORDS);
    return switch (kind) {
      case NONE -> new FilterLayout(kind, out.position(), 0, 0, 0, 1);
      case BLOOM -> bloom(out, keys, parts, words / parts);
      case RIBBON -> ribbon(out, (int) keys, parts, words / parts);
    };
  }

  private FilterLayout bloom(BlockWriter out, long keys, int partCount, double partWords) {
    int lines = (int) Math.max(1, Math.round(partWords / BloomLines.LINE_WORDS));
    double storedBitsPerKey = (double) partCount * lines * BloomLines.LINE_BITS / keys;
    int probes = BloomLines.bestProbes(storedBitsPerKey);
    long[][] parts = new long[partCount][lines * BloomLines.LINE_WORDS];
    hashes
        .build()
        .forEach(hash -> BloomLines.add(parts[KeyHash.part(hash, partCount)], lines, probes, hash));
    return write(out, parts, probes, BloomLines.rate(storedBitsPerKey, probes));
  }

  private FilterLayout ribbon(BlockWriter out, int keys, int partCount, double partWords) {
    int least = RibbonRows.leastWords((double) keys / partCount, bitsPerKey);
    int length = Math.min(FilterLayout.MAX_PART_WORDS, Math.max(least, (int) partWords));
    long[][] parts = RibbonRows.buildParts(hashes.build().toArray(), partCount, length);
    return write(
        out, parts, 0, Arrays.stream(parts).mapToDouble(RibbonRows::rate).average().orElseThrow());
  }

  private FilterLayout write(BlockWriter out, long[][] parts, int probes, double rate) {
    long offset = out.position();
    ByteWriter encoded = new ByteWriter(parts[0].length * Long.BYTES);
    for (long[] part : parts) {
      encoded.truncate(0);
      for (long word : part) {
        encoded.putLong(word);
      }
      out.plain(encoded);
    }
    return new FilterLayout(kind, offset, parts.length, parts[0].length, probes, rate);
  }
}
