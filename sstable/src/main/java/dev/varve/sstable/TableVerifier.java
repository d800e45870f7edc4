package dev.varve.sstable;

import dev.varve.base.BlobReference;
import dev.varve.base.Direction;
import dev.varve.base.InternalCursor;
import dev.varve.base.KeySpan;
import dev.varve.base.Keys;
import dev.varve.base.MalformedException;
import dev.varve.base.PrefixExtractor;
import dev.varve.base.Trailer;
import dev.varve.base.ValueType;
import dev.varve.disk.ReadableFile;
import dev.varve.error.CorruptionException;
import dev.varve.filter.kernel.KeyHash;
import dev.varve.sstable.block.BlockReader;
import dev.varve.sstable.block.CompressionDictionary;
import dev.varve.sstable.cache.PartitionCache;
import dev.varve.sstable.filter.StoredKeyHash;
import dev.varve.util.Bytes;
import java.util.Arrays;
import java.util.function.Consumer;

/** Checks a whole table against itself, trusting nothing that was read or cached before. */
public final class TableVerifier {
  /** The cache is also large enough for the whole filter, which is asked in no order. */
  private static final long CACHE_BYTES = 1 << 20;

  private TableVerifier() {}

  /**
   * Reads every byte, and checks that index, filter and properties agree with the entries. {@code
   * checkpoint} runs for each entry, and may throw to stop the work. {@code blobs} is told of each
   * reference to a blob.
   */
  public static void run(ReadableFile file, Runnable checkpoint, Consumer<BlobReference> blobs) {
    TableProperties properties = TableProperties.read(file);
    if (properties.dataIndex().start() > 0) {
      TableProperties.STAMP.check(file, 0);
    }
    Table table =
        new Table(
            file,
            properties,
            new PartitionCache(
                Math.max(
                    CACHE_BYTES,
                    2 * (properties.filter().bytes() + properties.rangeFilter().bytes()))));
    BlockReader partitions = new BlockReader();
    for (int partition = 0; partition < properties.filter().partitions(); partition++) {
      table.readFilterPartition(partition, partitions);
    }
    properties
        .dictionaryCopies()
        .forEach(copy -> partitions.decode(file, copy, CompressionDictionary::decode));
    if (table.rangeFilter != null) {
      table.rangeFilter.readAll();
    }
    checkRangeTombstones(file, table, checkpoint);
    if (properties.entries() > 0) {
      checkEntries(file, table, checkpoint, blobs);
    }
  }

  /** Walking from gap to tombstone to gap reads every block, by way of the index. */
  private static void checkRangeTombstones(ReadableFile file, Table table, Runnable checkpoint) {
    KeySpan span = table.properties().span();
    table
        .rangeTombstones()
        .newestIn(KeySpan.ALL)
        .forEach(
            found -> {
              checkpoint.run();
              if (Keys.compare(found.start(), span.start()) < 0
                  || Keys.compare(found.end(), span.end()) > 0) {
                throw new CorruptionException(
                    file.path(),
                    table.properties().rangeTombstoneIndex().start(),
                    "a range tombstone lies outside the table's bounds");
              }
            });
  }

  private static void checkEntries(
      ReadableFile file, Table table, Runnable checkpoint, Consumer<BlobReference> blobs) {
    TableProperties properties = table.properties();
    BlockReader partitions = new BlockReader();
    TableIndex index =
        new TableIndex(file, properties.dataIndex(), new PartitionCache(Long.MAX_VALUE));
    IndexCursor blocks =
        new IndexCursor(
            file,
            index,
            table.dictionary,
            Direction.FORWARD,
            ReadPattern.once(1, Long.MAX_VALUE),
            new BlockReader());
    InternalCursor entry = new TableCursor(blocks, Direction.FORWARD, 0);
    PrefixExtractor prefixes = new PrefixExtractor(properties.prefixes().rules()::get);
    byte[] previous = Bytes.empty();
    long previousTrailer = 0;
    long entries = 0;
    try {
      for (boolean more = entry.seek(Bytes.empty()); more; more = entry.next()) {
        checkpoint.run();
        byte[] key = Arrays.copyOf(entry.key(), entry.keyLength());
        int order = Keys.compare(previous, key);
        MalformedException.check(
            order < 0 || (order == 0 && entry.trailer() < previousTrailer),
            "entries are out of order");
        if (order < 0) {
          MalformedException.check(
              index.offsetOf(key) == blocks.offset(), "the index leads away from a key");
          MalformedException.check(
              !table.hasFilter()
                  || table.mightContain(StoredKeyHash.of(key, key.length), partitions),
              "the filter denies a key");
          MalformedException.check(
              table.mightContain(KeySpan.including(key, key)), "the range filter denies a key");
          int prefixLength = prefixes.extract(key, 0, key.length);
          MalformedException.check(
              prefixLength < 0
                  || table.mightContain(KeyHash.ofPrefix(key, 0, prefixLength), partitions),
              "the filter denies a prefix");
        }
        MalformedException.check(
            entries++ > 0 || Keys.compare(key, properties.smallest()) >= 0,
            "the first key is wrong");
        if (Trailer.type(entry.trailer()) == ValueType.BLOB_REFERENCE) {
          blobs.accept(BlobReference.of(entry));
        }
        previous = key;
        previousTrailer = entry.trailer();
      }
      MalformedException.check(
          entries == properties.entries() && Keys.compare(previous, properties.span().end()) < 0,
          "entries are missing");
    } catch (MalformedException e) {
      throw blocks.damage(e);
    }
  }
}
