package dev.varve.sstable.block;

import static java.util.Objects.requireNonNull;

import dev.varve.base.ByteReader;
import dev.varve.base.ByteWriter;
import dev.varve.base.MalformedException;
import dev.varve.disk.ReadableFile;
import dev.varve.error.CorruptionException;
import dev.varve.sstable.cache.PartitionCache;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a table's blocks have in common, stored once.
 *
 * <p>Real records repeat their neighbours, not themselves: every JSON record has the same field
 * names, but has each only once. So a small block hardly compresses alone, and compresses well if
 * it may refer to a dictionary. For LZ4 that is just a sample of the blocks. Zstd trains one.
 *
 * <p>Its block is the {@link CompressionType}'s code, and then the dictionary. No data block starts
 * with that code. Losing it would lose the whole table, so a table has it twice.
 */
public final class CompressionDictionary {
  public static final int MAX_BYTES = 32 << 10;

  /** A longer block has no need of a dictionary. */
  public static final int MAX_BLOCK_BYTES = 16 << 10;

  /** What Zstd keeps beside a dictionary: its decoding tables, outside the heap. */
  private static final int ZSTD_TABLE_BYTES = 28 << 10;

  /** Decompresses blocks with one dictionary, to the start of the target. For any threads. */
  public interface Decompressor {
    void decompress(byte[] source, int from, int length, byte[] target, int plainLength);
  }

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Lz4Decompressor(byte[] dictionary) implements Decompressor {
    @Override
    public void decompress(byte[] source, int from, int length, byte[] target, int plainLength) {
      Lz4.decompress(source, from, length, target, 0, plainLength, dictionary);
    }
  }

  private final ReadableFile file;
  private final List<BlockHandle> copies;
  private final PartitionCache.Slots<Decompressor> cached;

  /** The dictionary of a table, which is read when it is first needed. There may be no copies. */
  public CompressionDictionary(ReadableFile file, List<BlockHandle> copies, PartitionCache cache) {
    this.file = file;
    this.copies = copies;
    this.cached =
        cache
        .new Slots<>(
            1,
            loaded ->
                copies.get(0).length()
                    + (loaded instanceof Lz4Decompressor ? 0 : ZSTD_TABLE_BYTES));
  }

  /** Makes a dictionary of up to this size out of some blocks. It is empty if none can be made. */
  public static byte[] build(CompressionType type, List<byte[]> blocks, int size) {
    if (type == CompressionType.ZSTD) {
      return ZstdCodec.train(blocks, size);
    }
    ByteWriter samples = new ByteWriter(size);
    int count = Math.min(blocks.size(), Math.max(1, size / type.blockBytes()));
    for (int i = 0; i < count; i++) {
      byte[] block = blocks.get((int) ((long) i * blocks.size() / count));
      samples.put(block, 0, Math.min(block.length, size / count));
    }
    return samples.toArray();
  }

  public static Compressor compressor(CompressionType type, byte[] dictionary) {
    return type == CompressionType.ZSTD
        ? ZstdCodec.compressor(dictionary)
        : new Lz4DictionaryCompressor(dictionary);
  }

  public static ByteWriter encode(CompressionType type, byte[] dictionary) {
    ByteWriter block = new ByteWriter(1 + dictionary.length);
    block.putByte(type.code());
    block.put(dictionary);
    return block;
  }

  public static Decompressor decode(ByteReader in) {
    CompressionType type = CompressionType.of(in.getByte());
    MalformedException.check(
        type != CompressionType.NONE && in.hasMore(), "the block is no dictionary");
    type.checkAvailable();
    byte[] dictionary =
        Arrays.copyOfRange(in.array(), in.position(), in.position() + in.remaining());
    return type == CompressionType.ZSTD
        ? ZstdCodec.decompressor(dictionary)
        : new Lz4Decompressor(dictionary);
  }

  @Nullable Decompressor cached() {
    return cached.get(0);
  }

  /** Reads the first copy that is intact. */
  Decompressor load() {
    MalformedException.check(!copies.isEmpty(), "a block needs a dictionary, and there is none");
    CorruptionException first = null;
    for (BlockHandle copy : copies) {
      try {
        return cached.offer(0, new BlockReader().decode(file, copy, CompressionDictionary::decode));
      } catch (CorruptionException e) {
        first = first != null ? first : e;
      }
    }
    throw requireNonNull(first);
  }

  public void drop() {
    cached.drop();
  }
}
