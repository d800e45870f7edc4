package dev.varve.feed;

import static java.util.Objects.requireNonNull;

import dev.varve.base.ByteReader;
import dev.varve.base.ByteWriter;
import dev.varve.base.InternalCursor;
import dev.varve.base.KeySpan;
import dev.varve.base.StoredKey;
import dev.varve.base.Trailer;
import dev.varve.read.KeyspaceData;
import dev.varve.util.Bytes;
import dev.varve.version.BlobFiles;
import dev.varve.version.TableFile;
import dev.varve.version.VersionSet;
import dev.varve.wal.Batch;
import dev.varve.wal.BatchReader;
import dev.varve.wal.BatchWriter;
import dev.varve.wal.CommitHeader;
import dev.varve.wal.Position;
import dev.varve.write.CommitRecorder;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * Keeps a copy of each commit while the store has a change feed.
 *
 * <p>The copies are ordinary entries of the tree, under their sequence numbers, and each is written
 * in the same batch as its commit. So a commit and its copy survive a crash together, and recovery,
 * flush, verify and a full disk need to know nothing of feeds. A range deletion removes the copies
 * that all feeds have acknowledged, usually while they are still in the memtable.
 *
 * <p>Keeping old logs would save the second write. But ingestions are in no log, a failed sync
 * leaves a log in doubt, and a full disk is survived by dropping the logs. Each would be a hole in
 * the feed.
 *
 * <p>Only the holder of the write lock records, starts and stops. Any thread may read.
 */
public final class Outbox implements CommitRecorder {
  /** A longer batch is cut into chunks, so that no entry is much longer than one write. */
  static final int CHUNK_BYTES = 256 << 10;

  /** About what a copy takes beside its writes. */
  static final int HEADER_BYTES = 64;

  /**
   * What is stored under a commit's header key.
   *
   * @param writes those of a commit that has no further chunks
   */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Head(Mark mark, CommitHeader header, byte[] writes) {
    byte[] encode() {
      ByteWriter out = new ByteWriter(80 + writes.length);
      out.putVarint(mark.commits());
      out.putVarint(mark.bytes());
      header.encode(out);
      out.put(writes);
      return out.toArray();
    }

    static Head decode(byte[] value) {
      ByteReader in = new ByteReader(value, 0, value.length);
      long commits = in.getVarint();
      long bytes = in.getVarint();
      CommitHeader header = CommitHeader.decode(in);
      return new Head(
          new Mark(header.position(), commits, bytes),
          header,
          Arrays.copyOfRange(value, in.position(), value.length));
    }
  }

  private final VersionSet versions;

  private volatile boolean recording;

  /** The last commit that was recorded. It is not in the store if its group then failed. */
  private volatile Mark recorded = new Mark(Position.after(0), 0, 0);

  private volatile Mark beforeGroup = recorded;

  public Outbox(VersionSet versions) {
    this.versions = versions;
  }

  @Override
  public boolean isRecording() {
    return recording;
  }

  /** Records from now on, as if this were the last commit. */
  void start(Mark last) {
    beforeGroup = last;
    recorded = last;
    recording = true;
  }

  void stop() {
    recording = false;
  }

  /** The last commit that readers can see. */
  Mark last() {
    long published = versions.lastSequence(); // First, or it could be a later group's number.
    Mark newest = recorded;
    return newest.sequence() <= published ? newest : beforeGroup;
  }

  @Override
  public Recording beginGroup(long commitMillis) {
    // This also forgets what was recorded for a group that failed.
    start(last());
    return new Recording(commitMillis);
  }

  /** Records the commits of one group. */
  public final class Recording implements Group {
    private final long millis;
    private final OperandDeadlines deadlines = new OperandDeadlines(versions);

    /** The first sequence number of the next commit. */
    private long sequence = versions.lastSequence() + 1;

    private Recording(long millis) {
      this.millis = millis;
    }

    @Override
    public Batch record(Batch batch, List<KeyspaceData> keyspaces) {
      Batch whole = hasChanges(batch.bytes()) ? withCopy(batch, keyspaces) : batch;
      sequence += whole.writes();
      return whole;
    }

    private Batch withCopy(Batch batch, List<KeyspaceData> keyspaces) {
      byte[] copy = deadlines.resolve(batch);
      BatchWriter both = BatchWriter.forRecord(2 * copy.length + 2 * HEADER_BYTES);
      both.addAll(batch.bytes());
      int chunks = 0;
      int from = 0;
      for (BatchReader write = new BatchReader(copy); copy.length > CHUNK_BYTES && write.next(); ) {
        if (write.end() - from >= CHUNK_BYTES || write.end() == copy.length) {
          both.add(
              StoredKey.NAMES_KEYSPACE,
              FeedKeys.chunk(sequence, ++chunks),
              Arrays.copyOfRange(copy, from, write.end()));
          from = write.end();
        }
      }
      both.add(
          StoredKey.NAMES_KEYSPACE,
          FeedKeys.header(sequence),
          head(false, keyspaces, chunks, copy.length, chunks == 0 ? copy : Bytes.empty()));
      return Batch.of(both.toArray());
    }

    /**
     * The entries that copy an ingestion, for further tables of its run. It must be the next write.
     */
    public InternalCursor record(
        List<TableFile> run, BlobFiles blobs, Collection<KeyspaceData> keyspaces) {
      return new IngestionCopy(
          run,
          blobs,
          sequence,
          (chunks, bytes) -> head(true, keyspaces, chunks, bytes, Bytes.empty()));
    }

    private byte[] head(
        boolean isIngestion,
        Collection<KeyspaceData> keyspaces,
        int chunks,
        long bytes,
        byte[] writes) {
      Map<Integer, String> names = new LinkedHashMap<>();
      for (KeyspaceData keyspace : keyspaces) {
        if (keyspace.id != StoredKey.DEFAULT_KEYSPACE) {
          names.put(keyspace.id, keyspace.name);
        }
      }
      Mark previous = recorded;
      Mark mark =
          new Mark(
              new Position(sequence, millis),
              previous.commits() + 1,
              previous.bytes() + bytes + HEADER_BYTES);
      recorded = mark;
      UUID store = requireNonNull(versions.storeId());
      return new Head(
              mark,
              new CommitHeader(
                  store,
                  previous.position(),
                  mark.position(),
                  false,
                  false,
                  isIngestion,
                  names,
                  chunks),
              writes)
          .encode();
    }
  }

  /** False for what only the store cares about, such as an acknowledgement. */
  private static boolean hasChanges(byte[] batch) {
    for (BatchReader write = new BatchReader(batch); write.next(); ) {
      int from = write.keyFrom();
      int keyspace =
          StoredKey.keyspace(batch, from, StoredKey.prefixBytes(batch, from, write.keyLength()));
      if (keyspace != StoredKey.NAMES_KEYSPACE
          || KeySpan.NAMES.contains(batch, from, write.keyLength())) {
        return true;
      }
    }
    return false;
  }

  /** Adds the deletion of the copies that none of these feeds needs. */
  static void addTrim(BatchWriter batch, Stream<FeedState> feeds) {
    long sequence =
        feeds
            .filter(FeedState::isLive)
            .mapToLong(feed -> feed.acknowledged().sequence())
            .min()
            .orElse(Trailer.MAX_SEQUENCE);
    batch.addRangeDeletion(
        StoredKey.NAMES_KEYSPACE, FeedKeys.chunk(0, 0), FeedKeys.chunk(sequence + 1, 0));
    batch.addRangeDeletion(
        StoredKey.NAMES_KEYSPACE, FeedKeys.header(0), FeedKeys.header(sequence + 1));
  }
}
