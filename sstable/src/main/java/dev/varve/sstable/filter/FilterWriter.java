package dev.varve.sstable.filter;

import dev.varve.base.ByteWriter;
import dev.varve.base.PrefixExtractor;
import dev.varve.filter.kernel.BloomLines;
import dev.varve.filter.kernel.KeyHash;
import dev.varve.filter.kernel.RibbonRows;
import dev.varve.sstable.block.BlockWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Collects the hashes of a table's keys and of their prefixes, and builds the filter once their
 * number is known.
 */
public final class FilterWriter {
  private static final int MAX_CHUNK = 8192;

  private final FilterKind kind;
  private final double bitsPerKey;
  private final List<long[]> chunks = new ArrayList<>();
  private final PrefixExtractor prefixes;
  private long prefixCount;
  private long[] chunk = {};
  private int inChunk;

  public FilterWriter(FilterKind kind, double bitsPerKey, PrefixExtractor.Rules rules) {
    this.kind = kind;
    this.bitsPerKey = bitsPerKey;
    this.prefixes = new PrefixExtractor(rules);
  }

  /** Takes a new key, which has {@code shared} bytes in common with the one before it. */
  public void add(byte[] storedKey, int length, int shared) {
    if (kind != FilterKind.NONE) {
      add(StoredKeyHash.of(storedKey, length));
      int prefixLength = prefixes.extract(storedKey, 0, length);
      if (prefixLength > shared) {
        add(KeyHash.ofPrefix(storedKey, 0, prefixLength));
        prefixCount++;
      }
    }
  }

  private void add(long hash) {
    if (inChunk == chunk.length) {
      chunk = new long[Math.min(MAX_CHUNK, 2 * chunk.length + 16)];
      chunks.add(chunk);
      inChunk = 0;
    }
    chunk[inChunk++] = hash;
  }

  public long prefixCount() {
    return prefixCount;
  }

  public FilterPrefixes prefixes() {
    return new FilterPrefixes(prefixCount, prefixes.allUsed());
  }

  /** {@code keys} is the number of hashes, those of the prefixes included. */
  public FilterLayout finish(BlockWriter out, long keys) {
    if (!chunks.isEmpty()) {
      chunks.set(chunks.size() - 1, Arrays.copyOf(chunk, inChunk));
    }
    double words = keys * bitsPerKey / Long.SIZE;
    int partitions = (int) Math.ceil(words / FilterLayout.MAX_PARTITION_WORDS);
    return switch (keys == 0 ? FilterKind.NONE : kind) {
      case NONE -> new FilterLayout(FilterKind.NONE, out.position(), 0, 0, 0, 1);
      case BLOOM -> bloom(out, keys, partitions, words / partitions);
      case RIBBON -> ribbon(out, (int) keys, partitions, words / partitions);
    };
  }

  private FilterLayout bloom(
      BlockWriter out, long keys, int partitionCount, double partitionWords) {
    int lines = (int) Math.max(1, Math.round(partitionWords / BloomLines.LINE_WORDS));
    double storedBitsPerKey = (double) partitionCount * lines * BloomLines.LINE_BITS / keys;
    int probes = BloomLines.bestProbes(storedBitsPerKey);
    long[][] partitions = new long[partitionCount][lines * BloomLines.LINE_WORDS];
    for (long[] hashes : chunks) {
      addToBloom(hashes, partitions, lines, probes);
    }
    return write(out, partitions, probes, BloomLines.rate(storedBitsPerKey, probes));
  }

  private static void addToBloom(long[] hashes, long[][] partitions, int lines, int probes) {
    for (long hash : hashes) {
      BloomLines.add(partitions[KeyHash.part(hash, partitions.length)], lines, probes, hash);
    }
  }

  private FilterLayout ribbon(
      BlockWriter out, int keys, int partitionCount, double partitionWords) {
    int least = RibbonRows.leastWords((double) keys / partitionCount, bitsPerKey);
    int length = Math.min(FilterLayout.MAX_PARTITION_WORDS, Math.max(least, (int) partitionWords));
    long[][] partitions =
        RibbonRows.buildParts(
            chunks.stream().flatMapToLong(Arrays::stream).toArray(), partitionCount, length);
    return write(
        out,
        partitions,
        0,
        Arrays.stream(partitions).mapToDouble(RibbonRows::rate).average().orElseThrow());
  }

  private FilterLayout write(BlockWriter out, long[][] partitions, int probes, double rate) {
    long offset = out.position();
    ByteWriter encoded = new ByteWriter(partitions[0].length * Long.BYTES);
    for (long[] partition : partitions) {
      encoded.truncate(0);
      encoded.putLongs(partition);
      out.plain(encoded);
    }
    return new FilterLayout(kind, offset, partitions.length, partitions[0].length, probes, rate);
  }
}
