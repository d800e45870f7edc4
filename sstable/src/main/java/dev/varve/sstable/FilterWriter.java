package dev.varve.sstable;

import dev.varve.base.ByteWriter;
import dev.varve.filter.BloomLines;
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

  FilterLayout finish(FrameWriter out, long keys) {
    if (kind == FilterKind.NONE) {
      return FilterLayout.none(out.position());
    }
    FilterLayout layout = layoutFor(keys, out.position());
    long[][] parts = new long[layout.parts()][layout.partWords()];
    hashes
        .build()
        .forEach(
            hash ->
                BloomLines.add(parts[layout.partFor(hash)], layout.lines(), layout.probes(), hash));
    ByteWriter encoded = new ByteWriter(layout.partWords() * Long.BYTES);
    for (long[] part : parts) {
      encoded.truncate(0);
      for (long word : part) {
        encoded.putLong(word);
      }
      out.plain(encoded);
    }
    return layout;
  }

  private FilterLayout layoutFor(long keys, long offset) {
    double words = keys * bitsPerKey / Long.SIZE;
    int parts = (int) Math.ceil(words / FilterLayout.MAX_PART_WORDS);
    int lines = (int) Math.max(1, Math.round(words / parts / BloomLines.LINE_WORDS));
    int probes = BloomLines.bestProbes((double) parts * lines * BloomLines.LINE_BITS / keys);
    return new FilterLayout(kind, offset, parts, lines * BloomLines.LINE_WORDS, probes);
  }
}
