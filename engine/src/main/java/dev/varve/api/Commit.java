package dev.varve.api;

import dev.varve.base.ByteReader;
import dev.varve.base.ByteWriter;
import dev.varve.base.MalformedException;
import dev.varve.wal.CommitHeader;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The writes that a store made as one: a single write, a batch, a transaction, an ingestion, or the
 * creation or drop of a keyspace. It comes from a {@link ChangeFeed}, and {@link
 * dev.varve.Varve#apply} repeats it on a standby. Immutable.
 *
 * <p>A commit too large for the heap is read from its store whenever it is used, which works until
 * it has been acknowledged.
 */
public final class Commit {
  private final List<byte[]> chunks;
  private final CommitHeader header;

  /** Where the writes start in the first chunk. */
  private final int writesFrom;

  private Commit(List<byte[]> chunks) {
    MalformedException.check(!chunks.isEmpty(), "it is empty");
    ByteReader first = CommitHeader.checked(chunks.get(0), 0, 0);
    this.chunks = chunks;
    this.header = CommitHeader.decode(first);
    this.writesFrom = first.position();
    MalformedException.check(
        chunks.size() == header.chunks() + 1, "it has the wrong number of chunks");
  }

  /**
   * The commit that {@link #toByteArray} gave, in this or an earlier version of Varve.
   *
   * @throws IllegalArgumentException if the bytes are damaged, cut short or something else
   */
  public static Commit fromByteArray(byte[] bytes) {
    return decoding(
        () -> {
          List<byte[]> chunks = new ArrayList<>();
          for (ByteReader in = new ByteReader(bytes, 0, bytes.length); in.hasMore(); ) {
            chunks.add(in.getSized());
          }
          Commit commit = new Commit(chunks);
          IntStream.range(1, chunks.size()).forEach(commit::writesIn);
          return commit;
        });
  }

  /**
   * The commit that {@link #toChunks} gave. The list is not copied, and must not change. Each chunk
   * is fetched and checked when it is needed, so the list may read them from a file.
   *
   * @throws IllegalArgumentException then or now, if a chunk is damaged, missing or out of place
   */
  public static Commit fromChunks(List<byte[]> chunks) {
    return decoding(() -> new Commit(chunks));
  }

  private static <T> T decoding(Supplier<T> work) {
    try {
      return work.get();
    } catch (MalformedException e) {
      throw new IllegalArgumentException("the bytes are not a whole commit: " + e.getMessage(), e);
    }
  }

  /** The identity of the store that made it. A checkpoint or a restored store has a new one. */
  public UUID storeId() {
    return header.store();
  }

  /** Its place among that store's commits. Later ones have higher numbers, with gaps between. */
  public long sequence() {
    return header.position().sequence();
  }

  /** When it was made, by that store's clock. */
  public Instant time() {
    return Instant.ofEpochMilli(header.position().millis());
  }

  /** Its writes in order. They are decoded as they are reached, each time anew. */
  public Iterable<Change> changes() {
    return () ->
        new Iterator<>() {
          private int nextChunk;
          private Iterator<Change> inChunk = Collections.emptyIterator();

          @Override
          public boolean hasNext() {
            while (!inChunk.hasNext() && nextChunk < chunks.size()) {
              inChunk = decoding(() -> Change.decode(header, writesIn(nextChunk))).iterator();
              nextChunk++;
            }
            return inChunk.hasNext();
          }

          @Override
          public Change next() {
            if (!hasNext()) {
              throw new NoSuchElementException();
            }
            return inChunk.next();
          }
        };
  }

  private ByteReader writesIn(int index) {
    ByteReader writes = CommitHeader.checked(chunks.get(index), sequence(), index);
    writes.skip(index == 0 ? writesFrom : 0);
    return writes;
  }

  /** The commit with checksums, to send or to keep. */
  public byte[] toByteArray() {
    ByteWriter out = new ByteWriter(0);
    for (byte[] chunk : chunks) {
      if ((long) out.length() + chunk.length > Integer.MAX_VALUE / 2) {
        throw new IllegalStateException("the commit is over 1 GiB; use toChunks");
      }
      out.putSized(chunk);
    }
    return out.toArray();
  }

  /**
   * The same in pieces, for an ingestion that may not fit in the heap. A piece has up to 256 KiB
   * and one more write. Do not change them.
   */
  public List<byte[]> toChunks() {
    return Collections.unmodifiableList(chunks);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Commit that
        && storeId().equals(that.storeId())
        && header.position().equals(that.header.position());
  }

  @Override
  public int hashCode() {
    return header.position().hashCode();
  }

  @Override
  public String toString() {
    return "Commit[" + sequence() + " at " + time() + "]";
  }
}
