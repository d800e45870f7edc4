package dev.varve.sstable;

import dev.varve.base.ByteReader;
import dev.varve.base.ByteWriter;
import dev.varve.base.Bytes;
import dev.varve.base.FormatStamp;
import dev.varve.base.Keys;
import dev.varve.base.Limits;
import dev.varve.base.MalformedException;
import dev.varve.disk.ReadableFile;
import dev.varve.error.CorruptionException;

/**
 * What a table says about itself, in its last frame. The arrays are never changed.
 *
 * @param smallest the first stored key
 * @param largest the last stored key
 * @param entries the versions of all keys, tombstones included
 * @param keys the distinct keys
 * @param deletions the tombstones
 * @param maxSequence the newest entry's sequence number
 * @param largestValue the length of the longest value
 * @param erasedThrough it has nothing that a range deletion up to this sequence number covers
 * @param reclaimAt the time from which its expired entries make it worth rewriting
 * @param dataBytes the size of the data blocks, which start the file
 * @param indexParts the parts of the index, the top one aside
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record TableProperties(
    byte[] smallest,
    byte[] largest,
    long entries,
    long keys,
    long deletions,
    long maxSequence,
    int largestValue,
    long erasedThrough,
    long reclaimAt,
    long dataBytes,
    int indexParts,
    BlockHandle topIndex,
    FilterLayout filter) {

  public static final FormatStamp STAMP = new FormatStamp("VarveSST", 1);

  /** The length of the properties frame, then the stamp. */
  static final int FOOTER_BYTES = Integer.BYTES + FormatStamp.BYTES;

  private static final int MAX_BYTES = 2 * Limits.STORED_KEY_BYTES + 1024;

  public long indexBytes() {
    return topIndex.end() - dataBytes;
  }

  public double filterBitsPerKey() {
    return 8.0 * filter.bytes() / keys;
  }

  /** Writes the properties and the footer, which end the file. */
  void write(BlockWriter file) {
    ByteWriter out = new ByteWriter(256);
    out.putSized(smallest);
    out.putSized(largest);
    out.putVarint(entries);
    out.putVarint(keys);
    out.putVarint(deletions);
    out.putVarint(maxSequence);
    out.putVarint(largestValue);
    out.putVarint(erasedThrough);
    out.putVarint(reclaimAt);
    out.putVarint(dataBytes);
    out.putVarint(indexParts);
    topIndex.encode(out);
    filter.encode(out);
    ByteWriter footer = new ByteWriter(FOOTER_BYTES);
    footer.putInt(file.plain(out).length());
    footer.put(STAMP.encode());
    file.finish(footer.toArray());
  }

  static TableProperties read(ReadableFile file) {
    STAMP.check(file, file.size() - FormatStamp.BYTES);
    long footerAt = file.size() - FOOTER_BYTES;
    int length = footerAt < 0 ? -1 : Bytes.getInt(file.read(footerAt, Integer.BYTES), 0);
    if (length < 0 || length > Math.min(footerAt, MAX_BYTES)) {
      throw new CorruptionException(file.path(), Math.max(0, footerAt), "the footer is wrong");
    }
    BlockHandle extent = new BlockHandle(footerAt - length, length);
    return new BlockReader().decode(file, extent, in -> decode(in).checked(extent.offset()));
  }

  private static TableProperties decode(ByteReader in) {
    TableProperties properties =
        new TableProperties(
            in.getSized(),
            in.getSized(),
            in.getVarint(),
            in.getVarint(),
            in.getVarint(),
            in.getVarint(),
            in.getVarint(Limits.STORED_VALUE_BYTES),
            in.getVarint(),
            in.getVarint(),
            in.getVarint(),
            in.getVarint(Integer.MAX_VALUE),
            BlockHandle.decode(in),
            FilterLayout.decode(in));
    in.expectEnd();
    return properties;
  }

  /** The sections must tile the file, which also bounds every count by the file's size. */
  private TableProperties checked(long ownOffset) {
    MalformedException.check(
        smallest.length > 0
            && Keys.compare(smallest, largest) <= 0
            && keys > 0
            && dataBytes > 0
            && keys <= entries
            && deletions <= entries
            && entries / BlockReader.MAX_LZ4_RATIO <= dataBytes
            && dataBytes <= topIndex.offset()
            && topIndex.offset() < ownOffset
            && indexParts > 0
            && indexParts <= indexBytes() / IndexPartition.SLOT_BYTES
            && topIndex.end() == filter.offset()
            && filter.extent(filter.parts()).offset() == ownOffset,
        "the properties contradict each other");
    return this;
  }
}
