package dev.varve.sstable;

import java.util.BitSet;
import java.util.List;

/**
 * What one query of a table's Bloom filter looked at.
 *
 * @param partition the partition that the hash chose
 * @param line the line of that partition
 * @param lineBits the line's 512 bits
 * @param probed the positions in the line that were tested, in order
 */
public record FilterProbe(int partition, int line, BitSet lineBits, List<Integer> probed) {}
