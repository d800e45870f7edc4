package dev.varve.sstable;

import dev.varve.base.FormatStamp;
import dev.varve.base.MalformedException;
import dev.varve.disk.ReadableFile;
import dev.varve.error.UnsupportedFormatException;
import dev.varve.error.VarveException;
import dev.varve.sstable.block.BlockFormat;
import dev.varve.sstable.block.BlockHandle;
import dev.varve.sstable.block.BlockReader;
import dev.varve.sstable.block.CompressionDictionary;
import dev.varve.sstable.cache.PartitionCache;
import dev.varve.util.Bytes;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Finds the data blocks of a damaged table. It follows the index where that can be read. Elsewhere
 * it finds the end of each block by trying the checksum at every length.
 */
final class BlockFinder {
  private static final int CHUNK_BYTES = 4096;

  private final ReadableFile file;
  private final Iterator<IndexPartition> partitions;
  private final long dataEnd;
  private final CompressionDictionary dictionary;
  private final boolean knowsEnd;
  private @Nullable IndexPartition partition;
  private int block;
  private long offset;

  BlockFinder(ReadableFile file) {
    this.file = file;
    Optional<TableProperties> properties = readable(() -> TableProperties.read(file));
    this.knowsEnd = properties.isPresent();
    this.dataEnd = properties.map(known -> known.dataIndex().blocksEnd()).orElse(file.size());
    this.offset = properties.map(known -> known.dataIndex().start()).orElseGet(this::guessStart);
    List<BlockHandle> copies =
        properties.map(TableProperties::dictionaryCopies).orElseGet(this::guessDictionary);
    this.dictionary = new CompressionDictionary(file, copies, new PartitionCache(0));
    this.partitions =
        properties.flatMap(known -> indexPartition(known.dataIndex().top())).stream()
            .flatMap(top -> IntStream.range(0, top.count()).mapToObj(top::handle))
            .flatMap(handle -> indexPartition(handle).stream())
            .iterator();
  }

  /** A table of format 1 starts with a block, and a later one with a stamp. */
  private long guessStart() {
    boolean startsWithBlock =
        readable(() -> !TableProperties.STAMP.isAt(file, 0) && lengthOfBlock(0, file.size()) > 0)
            .orElse(false);
    return startsWithBlock ? 0 : Math.min(FormatStamp.BYTES, file.size());
  }

  /** If the first block is a dictionary, steps over it. */
  private List<BlockHandle> guessDictionary() {
    BlockHandle first =
        new BlockHandle(offset, readable(() -> lengthOfBlock(offset, file.size())).orElse(0));
    if (readable(() -> new BlockReader().decode(file, first, CompressionDictionary::decode))
        .isEmpty()) {
      return List.of();
    }
    offset = first.end();
    return List.of(first);
  }

  CompressionDictionary dictionary() {
    return dictionary;
  }

  private Optional<IndexPartition> indexPartition(BlockHandle handle) {
    return readable(() -> new BlockReader().decode(file, handle, IndexPartition::decode));
  }

  /** The result of a read, or empty if it met damage or an I/O error. */
  static <T> Optional<T> readable(Supplier<T> read) {
    try {
      return Optional.of(read.get());
    } catch (UnsupportedFormatException e) {
      throw e;
    } catch (VarveException | MalformedException e) {
      return Optional.empty();
    }
  }

  /**
   * The next place that should hold a block, or null at the end. It is empty for a lost stretch.
   */
  @Nullable BlockHandle next() {
    if (partition == null || block == partition.count()) {
      partition = partitions.hasNext() ? partitions.next() : null;
      block = 0;
    }
    long limit = partition == null ? dataEnd : Math.min(dataEnd, partition.offset(block));
    long start = offset;
    if (start < limit) {
      int length = readable(() -> lengthOfBlock(start, limit)).orElse(0);
      offset = length > 0 ? start + length : limit;
      return new BlockHandle(start, length);
    } else if (partition == null) {
      return null;
    }
    BlockHandle listed = partition.handle(block++);
    offset = Math.max(offset, listed.end());
    return listed;
  }

  /** The length of the intact block at {@code start}, or 0. */
  private int lengthOfBlock(long start, long limit) {
    long end = Math.min(limit, start + 2L * BlockFormat.MAX_PLAIN_BYTES);
    CRC32C crc = new CRC32C();
    for (long at = start; at + Integer.BYTES < end; at += CHUNK_BYTES) {
      byte[] chunk = file.read(at, (int) Math.min(CHUNK_BYTES + Integer.BYTES, end - at));
      for (int i = 0; i + Integer.BYTES < chunk.length; i++) {
        crc.update(chunk[i]);
        if (chunk[i] >= BlockFormat.PLAIN
            && chunk[i] <= BlockFormat.WITH_DICTIONARY
            && BlockFormat.checksum((int) crc.getValue(), start) == Bytes.getInt(chunk, i + 1)) {
          return (int) (at - start) + i + BlockFormat.TRAILER_BYTES;
        }
      }
    }
    return 0;
  }

  /** Where the next block is expected. */
  long offset() {
    return offset;
  }

  /** Whether the properties could be read, which say where the blocks end. */
  boolean knowsEnd() {
    return knowsEnd;
  }
}
