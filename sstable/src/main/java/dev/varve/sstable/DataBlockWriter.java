package dev.varve.sstable;

import dev.varve.base.ByteWriter;
import dev.varve.sstable.block.BlockHandle;
import dev.varve.sstable.block.BlockWriter;
import dev.varve.sstable.block.CompressionDictionary;
import dev.varve.sstable.block.CompressionType;
import dev.varve.sstable.block.Compressor;
import dev.varve.util.Bytes;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.stream.IntStream;

/**
 * Compresses a table's data blocks, writes them and lists them in the index.
 *
 * <p>It holds the first blocks back, makes a {@link CompressionDictionary} of most of them, and
 * tries that on the others. Only if it pays does the table get one.
 */
final class DataBlockWriter {
  /** How many of the blocks that were held back are used for the trial, at most. */
  private static final int TRIAL_BLOCKS = 64;

  /** A block that is held back, also as it will be written if there is no dictionary. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Held(byte[] plain, byte[] compressed) {}

  private final BlockWriter out;
  private final CompressionType type;
  private final Compressor alone;
  private final long holdBytes;
  private final IndexWriter index = new IndexWriter();
  private final ByteWriter scratch = new ByteWriter(256);
  private final List<Held> held = new ArrayList<>();
  private boolean holding;
  private long heldBytes;
  private long bytes;
  private byte[] dictionary = Bytes.empty();
  private Compressor withDictionary;

  // A block goes into the index once it has both been written and been given its boundary.
  private final Queue<BlockHandle> handles = new ArrayDeque<>();
  private final Queue<byte[]> boundaries = new ArrayDeque<>();

  DataBlockWriter(BlockWriter out, CompressionType type, long holdBytes) {
    this.out = out;
    this.type = type;
    this.alone = type.newCompressor();
    this.withDictionary = alone;
    this.holdBytes = holdBytes;
    this.holding = type != CompressionType.NONE;
  }

  void add(ByteWriter block) {
    if (!holding) {
      bytes += write(block.array(), block.length());
      return;
    }
    scratch.truncate(0);
    alone.appendBlock(scratch, block.array(), block.length());
    held.add(new Held(block.toArray(), scratch.toArray()));
    bytes += scratch.length() + Integer.BYTES;
    heldBytes += block.length();
    if (heldBytes >= holdBytes) {
      stopHolding();
    }
  }

  /** Adds one block of {@code head} and then a large value, which is never copied whole. */
  void addChunked(ByteWriter head, byte[] value, int from, int length) {
    stopHolding();
    BlockHandle block = out.chunked(alone, head, value, from, length);
    handles.add(block);
    bytes += block.length();
  }

  /** Gives the block that was added last its key in the index. */
  void setBoundary(byte[] boundary) {
    boundaries.add(boundary);
    listBlocks();
  }

  private void listBlocks() {
    while (!handles.isEmpty() && !boundaries.isEmpty()) {
      index.add(boundaries.remove(), handles.remove());
    }
  }

  private int write(byte[] plain, int length) {
    BlockHandle block = out.compressed(compressorFor(length), plain, length);
    handles.add(block);
    return block.length();
  }

  private Compressor compressorFor(int length) {
    return length <= CompressionDictionary.MAX_BLOCK_BYTES ? withDictionary : alone;
  }

  private void stopHolding() {
    if (!holding) {
      return;
    }
    holding = false;
    if (tryDictionary()) {
      writeDictionary();
      held.forEach(block -> write(block.plain, block.plain.length));
    } else {
      dictionary = Bytes.empty();
      withDictionary = alone;
      held.forEach(block -> handles.add(out.encoded(block.compressed)));
    }
    held.clear();
  }

  /** Whether it saves a tenth of the blocks so far, after paying for its two copies. */
  private boolean tryDictionary() {
    int stride = Math.max(4, held.size() / TRIAL_BLOCKS);
    if (held.size() < stride) {
      return false;
    }
    List<byte[]> samples =
        IntStream.range(0, held.size())
            .filter(i -> i % stride != 1)
            .mapToObj(i -> held.get(i).plain)
            .toList();
    dictionary =
        CompressionDictionary.build(
            type, samples, (int) Math.min(CompressionDictionary.MAX_BYTES, bytes / 16));
    if (dictionary.length < Long.BYTES) {
      return false;
    }
    withDictionary = CompressionDictionary.compressor(type, dictionary);
    double before = 0;
    double after = 0;
    for (int i = 1; i < held.size(); i += stride) {
      Held block = held.get(i);
      scratch.truncate(0);
      compressorFor(block.plain.length).appendBlock(scratch, block.plain, block.plain.length);
      before += block.compressed.length;
      after += scratch.length();
    }
    return bytes * after / before + 2 * dictionary.length <= 0.9 * bytes;
  }

  /** Writes a copy of the dictionary, if there is one, and returns its size in the file. */
  int writeDictionary() {
    return dictionary.length == 0
        ? 0
        : out.plain(CompressionDictionary.encode(type, dictionary)).length();
  }

  /** The size of the blocks so far. The first ones count as they are without a dictionary. */
  long bytes() {
    return bytes;
  }

  /** Writes what is left, and then the index. */
  IndexLayout finish() {
    stopHolding();
    listBlocks();
    return index.finish(out);
  }
}
