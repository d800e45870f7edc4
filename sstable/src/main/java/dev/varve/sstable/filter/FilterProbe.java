package dev.varve.sstable.filter;

import java.util.BitSet;
import java.util.List;

/** What one query of a table's filter looked at, in the partition that the hash chose. */
public sealed interface FilterProbe {
  int partition();

  int partitions();

  boolean saysMaybe();

  /**
   * A query of a Bloom filter.
   *
   * @param line the line of the partition
   * @param lineBits the line's 512 bits
   * @param probed the positions in the line that were tested, in order
   */
  record Bloom(int partition, int partitions, int line, BitSet lineBits, List<Integer> probed)
      implements FilterProbe {
    @Override
    public boolean saysMaybe() {
      return probed.stream().allMatch(lineBits::get);
    }
  }

  /**
   * A query of a Ribbon filter.
   *
   * @param slots the slots that were read, counted from {@code firstSlot}
   * @param xor of those slots, as ones and zeros like the key's {@code fingerprint}
   */
  record Ribbon(
      int partition, int partitions, int firstSlot, BitSet slots, String xor, String fingerprint)
      implements FilterProbe {
    @Override
    public boolean saysMaybe() {
      return xor.equals(fingerprint);
    }
  }
}
