package dev.varve.sstable;

import dev.varve.base.PrefixExtractor;
import dev.varve.sstable.block.CompressionType;
import dev.varve.sstable.filter.FilterKind;

/**
 * How a table is written.
 *
 * @param rangeBitsPerKey of its range filter; 0 for none
 * @param sampleBytes how much of its start is held in memory, to make a dictionary of
 */
public record TableOptions(
    FilterKind filter,
    double filterBitsPerKey,
    PrefixExtractor.Rules prefixes,
    double rangeBitsPerKey,
    CompressionType compression,
    long sampleBytes) {}
