package dev.varve.sstable;

import static java.util.Objects.requireNonNull;

import dev.varve.base.BlobReference;
import dev.varve.base.ByteReader;
import dev.varve.base.Direction;
import dev.varve.base.InternalCursor;
import dev.varve.base.KeySpan;
import dev.varve.base.MalformedException;
import dev.varve.base.Trailer;
import dev.varve.base.ValueType;
import dev.varve.disk.ReadableFile;
import dev.varve.sstable.block.BlockHandle;
import dev.varve.sstable.block.BlockReader;
import dev.varve.sstable.block.CompressionDictionary;
import dev.varve.util.Bytes;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Reads a few data blocks of a table that stand for all. The same call reads the same blocks. */
public final class TableSampler {
  private static final int BLOB_SAMPLES = 40;

  private interface Choice {
    /** The item at this index stands for {@code weight} items. */
    void take(int index, double weight);
  }

  private final ReadableFile file;
  private final TableIndex index;
  private final TableProperties properties;
  private final CompressionDictionary dictionary;

  /**
   * For each sample of {@link #byBlobBytes}: its block's offset and length, and its place there.
   */
  private final AtomicReference<long @Nullable []> blobSamples;

  private final BlockReader reader = new BlockReader();

  TableSampler(
      ReadableFile file,
      TableIndex index,
      CompressionDictionary dictionary,
      TableProperties properties,
      AtomicReference<long @Nullable []> blobSamples) {
    this.dictionary = dictionary;
    this.blobSamples = blobSamples;
    this.file = file;
    this.index = index;
    this.properties = properties;
  }

  /**
   * Cuts the data into {@code count} equal stretches, and visits the entry at a random byte of
   * each. So an entry is visited in proportion to its size, and a large one several times. The
   * cursor must not be moved.
   */
  public void byBytes(int count, Consumer<InternalCursor> visitor) {
    SplittableRandom random = new SplittableRandom(count);
    Queue<Long> offsets = new ArrayDeque<>();
    for (int i = 0; i < count; i++) {
      offsets.add(
          properties.dataIndex().start()
              + (long) ((i + random.nextDouble()) * properties.dataBytes() / count));
    }
    while (!offsets.isEmpty()) {
      BlockHandle block = index.blockAt(offsets.element());
      reader.decode(file, dictionary, block, in -> visitOffsets(in, block, offsets, visitor));
    }
  }

  /** Takes the offsets that lie in the block, and at least one. */
  private InternalCursor visitOffsets(
      ByteReader in, BlockHandle block, Queue<Long> offsets, Consumer<InternalCursor> visitor) {
    double plainPerStored = (double) in.remaining() / block.length();
    int start = in.position();
    InternalCursor entry = DataBlockCursor.over(in, properties.globalSequence());
    do {
      double position = start + Math.max(0, offsets.remove() - block.offset()) * plainPerStored;
      while (in.position() <= position && entry.next()) {
        // Each step decodes an entry.
      }
      visitor.accept(entry);
    } while (!offsets.isEmpty() && offsets.element() < block.end());
    return entry;
  }

  /**
   * As {@link #byBytes}, for the bytes that the table has in blob files. The count may be up to 40.
   * Blob references are small and can be in any block, so the first call on an open table has to
   * read the whole table.
   */
  public void byBlobBytes(int count, Consumer<InternalCursor> visitor) {
    long[] samples = blobSamples.updateAndGet(known -> known != null ? known : findBlobSamples());
    int found = requireNonNull(samples).length / 3;
    for (int i = 0; i < count && found > 0; i++) {
      int at = 3 * (i * found / count);
      reader.decode(
          file,
          dictionary,
          new BlockHandle(samples[at], (int) samples[at + 1]),
          in -> {
            InternalCursor entry = DataBlockCursor.over(in, properties.globalSequence());
            for (long left = samples[at + 2]; left >= 0; left--) {
              entry.next();
            }
            visitor.accept(entry);
            return entry;
          });
    }
  }

  private long[] findBlobSamples() {
    LongStream.Builder samples = LongStream.builder();
    long blobBytes = properties.blobBytes();
    double step = (double) blobBytes / BLOB_SAMPLES;
    IndexCursor blocks =
        new IndexCursor(
            file,
            index,
            dictionary,
            Direction.FORWARD,
            ReadPattern.once(1, Long.MAX_VALUE),
            reader);
    blocks.seek(Bytes.empty());
    double untilNext = step / 2;
    try {
      do {
        InternalCursor entry = DataBlockCursor.over(blocks.read(), 0);
        for (int place = 0; entry.next(); place++) {
          if (Trailer.type(entry.trailer()) == ValueType.BLOB_REFERENCE) {
            untilNext -= Math.min(BlobReference.of(entry).length(), blobBytes);
            for (; untilNext < 0; untilNext += step) {
              samples.add(blocks.offset()).add(blocks.length()).add(place);
            }
          }
        }
      } while (blocks.next());
    } catch (MalformedException e) {
      throw blocks.damage(e);
    }
    return samples.build().toArray();
  }

  /**
   * Estimates how many entries of the span pass the test, from about this many blocks. It is exact
   * if the span has no more. Blocks are chosen by their place in the index and not by their size,
   * so a few large values do not crowd out many small ones.
   */
  public double count(KeySpan span, int blocks, Predicate<InternalCursor> test) {
    IndexPartition top = index.top(true);
    int first = ceilingOrLast(top, span.start());
    int last = ceilingOrLast(top, span.end());
    int blocksEach = Math.max(1, blocks / (last - first + 1));
    double[] total = {0};
    chooseEvenly(
        first,
        last,
        blocks,
        (number, partitionWeight) -> {
          IndexPartition partition = index.partition(top, number, true);
          chooseEvenly(
              ceilingOrLast(partition, span.start()),
              ceilingOrLast(partition, span.end()),
              blocksEach,
              (block, weight) ->
                  total[0] +=
                      partitionWeight * weight * countIn(partition.handle(block), span, test));
        });
    return total[0];
  }

  private int countIn(BlockHandle block, KeySpan span, Predicate<InternalCursor> test) {
    return reader.decode(
        file,
        dictionary,
        block,
        in -> {
          InternalCursor entry = DataBlockCursor.over(in, properties.globalSequence());
          int count = 0;
          for (boolean more = entry.seek(span.start());
              more && entry.compareKey(span.end(), span.end().length) < 0;
              more = entry.next()) {
            count += test.test(entry) ? 1 : 0;
          }
          return count;
        });
  }

  private static int ceilingOrLast(IndexPartition partition, byte[] key) {
    return Math.min(partition.ceiling(key, key.length), partition.count() - 1);
  }

  /** Cuts the indexes into up to {@code limit} stretches, and takes a random one of each. */
  private void chooseEvenly(int first, int last, int limit, Choice choice) {
    long size = last - first + 1L;
    int stretches = (int) Math.min(size, limit);
    SplittableRandom random = new SplittableRandom(properties.entries() + size);
    for (int i = 0; i < stretches; i++) {
      int from = (int) (i * size / stretches);
      int to = (int) ((i + 1) * size / stretches);
      choice.take(first + random.nextInt(from, to), to - from);
    }
  }
}
