package dev.varve.sstable;

/**
 * How a table is written.
 *
 * @param sampleBytes how much of its start is held in memory, to make a dictionary of
 */
public record TableOptions(
    FilterKind filter, double filterBitsPerKey, CompressionType compression, long sampleBytes) {}
