package dev.varve.compaction;

import dev.varve.api.FilterPolicy;
import dev.varve.sstable.TableOptions;
import dev.varve.sstable.block.CompressionType;
import dev.varve.sstable.filter.FilterKind;

/** What the user's settings say about new tables and blob files. */
public record TableSettings(
    FilterPolicy filters,
    PrefixRules prefixes,
    CompressionType compression,
    TargetSizes sizes,
    int minBlobBytes) {
  public TableSettings(FilterPolicy filters, CompressionType compression, TargetSizes sizes) {
    this(filters, new PrefixRules(filters), compression, sizes, sizes.minBlobBytes());
  }

  public TableSettings withoutBlobs() {
    return new TableSettings(filters, prefixes, compression, sizes, Integer.MAX_VALUE);
  }

  public TableSettings withFilters(FilterPolicy other) {
    return new TableSettings(other, new PrefixRules(other), compression, sizes, minBlobBytes);
  }

  TableOptions optionsFor(double filterBitsPerKey) {
    return new TableOptions(
        FilterKind.valueOf(filters.type().name()),
        filterBitsPerKey,
        prefixes.orNone(),
        compression,
        sizes.dictionarySampleBytes());
  }
}
