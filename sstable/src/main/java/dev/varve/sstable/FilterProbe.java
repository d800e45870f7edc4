package dev.varve.sstable;

import java.util.BitSet;
import java.util.List;

/**
 * What one query of a table's Bloom filter looked at.
 *
 * @param part the part that the hash chose
 * @param line the line of that part
 * @param lineBits the line's 512 bits
 * @param probed the positions in the line that were tested, in order
 */
public record FilterProbe(int part, int line, BitSet lineBits, List<Integer> probed) {}
