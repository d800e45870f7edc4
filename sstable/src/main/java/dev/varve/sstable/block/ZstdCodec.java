package dev.varve.sstable.block;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdCompressCtx;
import com.github.luben.zstd.ZstdDecompressCtx;
import com.github.luben.zstd.ZstdDictCompress;
import com.github.luben.zstd.ZstdDictDecompress;
import com.github.luben.zstd.ZstdException;
import com.github.luben.zstd.util.Native;
import dev.varve.base.MalformedException;
import dev.varve.util.Bytes;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ArrayBlockingQueue;
import org.jspecify.annotations.Nullable;

/**
 * Zstandard, through zstd-jni. That library is optional, and no other class names it.
 *
 * <p>A context holds native memory until it is closed, and is costly to make. So each call borrows
 * one from a small pool, and no reader or writer has anything to close. The library frees a
 * dictionary once it is unreachable.
 */
final class ZstdCodec {
  private static final int LEVEL = 3;
  private static final int POOL_SIZE = Runtime.getRuntime().availableProcessors();
  private static final Queue<ZstdCompressCtx> COMPRESSORS = new ArrayBlockingQueue<>(POOL_SIZE);
  private static final Queue<ZstdDecompressCtx> DECOMPRESSORS = new ArrayBlockingQueue<>(POOL_SIZE);

  private ZstdCodec() {}

  /**
   * Throws unless the library works. An old version loads, and fails only at the call of a method
   * that it lacks, so this makes a round trip with a dictionary.
   */
  static void load() {
    Native.load();
    byte[] plain = new byte[64];
    byte[] dictionary = new byte[64];
    byte[] compressed = new byte[Compressor.maxCompressedLength(plain.length)];
    int length = compressor(dictionary).compress(plain, 0, plain.length, compressed, 0);
    decompress(new ZstdDictDecompress(dictionary), compressed, 0, length, plain, 0, plain.length);
  }

  /** A dictionary of up to this size. Empty if the samples are too few or too alike to train on. */
  static byte[] train(List<byte[]> samples, int size) {
    byte[] dictionary = new byte[size];
    try {
      long length = Zstd.trainFromBuffer(samples.toArray(byte[][]::new), dictionary);
      return Arrays.copyOf(dictionary, Zstd.isError(length) ? 0 : (int) length);
    } catch (ZstdException e) {
      return Bytes.empty();
    }
  }

  static Compressor compressor(byte @Nullable [] dictionary) {
    ZstdDictCompress prepared = dictionary == null ? null : new ZstdDictCompress(dictionary, LEVEL);
    return new Compressor() {
      @Override
      public int encoding() {
        return prepared == null ? BlockFormat.ZSTD : BlockFormat.WITH_DICTIONARY;
      }

      @Override
      public int compress(byte[] source, int from, int length, byte[] target, int at) {
        ZstdCompressCtx context =
            Objects.requireNonNullElseGet(COMPRESSORS.poll(), ZstdCompressCtx::new);
        try {
          // The block has its own length and checksum, so the frame leaves out what it can.
          context.reset();
          context.setLevel(LEVEL).setMagicless(true).setContentSize(false).setDictID(false);
          if (prepared != null) {
            context.loadDict(prepared);
          }
          return context.compressByteArray(
              target, at, Compressor.maxCompressedLength(length), source, from, length);
        } finally {
          if (!COMPRESSORS.offer(context)) {
            context.close();
          }
        }
      }
    };
  }

  static CompressionDictionary.Decompressor decompressor(byte[] dictionary) {
    ZstdDictDecompress prepared;
    try {
      prepared = new ZstdDictDecompress(dictionary);
    } catch (IllegalStateException e) {
      throw new MalformedException("the dictionary makes no sense");
    }
    return (source, from, length, target, plainLength) ->
        decompress(prepared, source, from, length, target, 0, plainLength);
  }

  static void decompress(
      @Nullable ZstdDictDecompress dictionary,
      byte[] source,
      int from,
      int length,
      byte[] target,
      int at,
      int plainLength) {
    ZstdDecompressCtx context =
        Objects.requireNonNullElseGet(DECOMPRESSORS.poll(), ZstdDecompressCtx::new);
    int found = -1;
    try {
      context.reset();
      context.setMagicless(true);
      if (dictionary != null) {
        context.loadDict(dictionary);
      }
      found = context.decompressByteArray(target, at, plainLength, source, from, length);
    } catch (ZstdException e) {
      // The length check below reports the damage.
    } finally {
      if (!DECOMPRESSORS.offer(context)) {
        context.close();
      }
    }
    MalformedException.check(found == plainLength, "a block does not decompress");
  }
}
