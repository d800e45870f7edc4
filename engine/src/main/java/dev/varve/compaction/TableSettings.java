package dev.varve.compaction;

import dev.varve.api.Compression;
import dev.varve.api.FilterPolicy;
import dev.varve.manifest.StoredSettings;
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
  public TableSettings(StoredSettings stored, TargetSizes sizes) {
    this(
        stored.filter(),
        new PrefixRules(stored.filter()),
        stored.compressionType(),
        sizes,
        sizes.minBlobBytes());
  }

  /** The part of them that a manifest records. */
  public StoredSettings stored() {
    return new StoredSettings(filters, Compression.valueOf(compression.name()));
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
        filters.rangeBitsPerKey(),
        compression,
        sizes.dictionarySampleBytes());
  }
}
