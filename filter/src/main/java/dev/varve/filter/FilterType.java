package dev.varve.filter;

/** The kinds of filter. */
public enum FilterType {
  /** {@link BloomFilter}. */
  BLOOM(1),
  /** {@link BlockedBloomFilter}. */
  BLOCKED(2),
  /** {@link CountingBloomFilter}. */
  COUNTING(3),
  /** {@link ScalableBloomFilter}. */
  SCALABLE(4),
  /** {@link CuckooFilter}. */
  CUCKOO(5),
  /** {@link RibbonFilter}. */
  RIBBON(6),
  /** {@link BinaryFuseFilter}. */
  FUSE(7),
  /** {@link SectorizedBloomFilter}. */
  SECTORIZED(8);

  final int storedCode;

  FilterType(int storedCode) {
    this.storedCode = storedCode;
  }
}
