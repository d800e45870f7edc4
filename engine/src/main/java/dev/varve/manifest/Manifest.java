package dev.varve.manifest;

import dev.varve.base.ByteReader;
import dev.varve.base.ByteWriter;
import dev.varve.base.FormatStamp;
import dev.varve.base.Keys;
import dev.varve.base.MalformedException;
import dev.varve.base.RangeTombstone;
import dev.varve.base.Trailer;
import dev.varve.disk.ReadableFile;
import dev.varve.disk.WritableFile;
import dev.varve.util.Bytes;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What a manifest file says, and how to read one. The file is a log of {@link VersionEdit}s:
 *
 * <pre>
 * stamp | committed length (8) | checksum (4) | record | record | ...
 * record = length (4) | checksum (4) | edit
 * </pre>
 *
 * <p>An edit counts once the header's committed length covers it. So there is no guessing after a
 * crash: bytes past that length are a torn tail, and any fault before it is damage.
 *
 * @param files all the edits as one
 * @param rangeDeletions those that a store of format 1 kept in its manifest; later formats keep
 *     them in tables, so this is empty
 */
public record Manifest(int format, VersionEdit files, List<RangeTombstone> rangeDeletions) {
  public static final FormatStamp STAMP = new FormatStamp("VarveMan", 2);
  public static final int HEADER_BYTES = FormatStamp.BYTES + Long.BYTES + Integer.BYTES;
  public static final Manifest EMPTY =
      new Manifest(
          STAMP.version(), new VersionEdit(0, 1, List.of(), List.of(), List.of()), List.of());

  private static final int RECORD_HEADER_BYTES = 8;

  /** Told of each record, and where it lies. A manifest of format 1 is a single record. */
  public interface RecordVisitor {
    void visit(long offset, long length, VersionEdit edit);
  }

  public static Manifest read(StoreDirectory directory) {
    try (ReadableFile file =
        directory.disk().open(directory.file(StoreDirectory.MANIFEST), false)) {
      return read(file, (offset, length, edit) -> {});
    }
  }

  /**
   * The files that any edit of the manifest names. Its last edit may not be durable, so a crash can
   * bring back an earlier state. No crash can bring back a need for any other file.
   */
  public static Set<String> everListed(StoreDirectory directory) {
    Path path = directory.file(StoreDirectory.MANIFEST);
    // Sync the directory and the file, so that a crash cannot bring back an older manifest file.
    directory.sync();
    try (WritableFile file = directory.disk().openToAppend(path)) {
      file.sync();
    }
    return listedByAnyEdit(directory);
  }

  /** Like {@link #everListed}, but syncs nothing, so a crash may still bring back another file. */
  public static Set<String> listedByAnyEdit(StoreDirectory directory) {
    Path path = directory.file(StoreDirectory.MANIFEST);
    Set<String> names = new HashSet<>();
    try (ReadableFile file = directory.disk().open(path, false)) {
      read(
          file,
          (offset, length, edit) -> {
            edit.dataFileNames().forEach(names::add);
            edit.logs().forEach(log -> names.add(StoreDirectory.logName(log.number())));
          });
    }
    return names;
  }

  /** Reads all that is committed, or throws at the first damage. */
  public static Manifest read(ReadableFile file, RecordVisitor visitor) {
    int format = STAMP.check(file, 0);
    long offset = FormatStamp.BYTES;
    try {
      if (format == 1) {
        Manifest old = Format1Manifest.read(file).checked();
        visitor.visit(offset, file.size() - offset, old.files);
        return old;
      }
      long committed = committedLength(file);
      Map<Long, VersionEdit.TableEntry> tables = new LinkedHashMap<>();
      VersionEdit edit = EMPTY.files;
      StoreIdentity identity = null;
      StoredSettings settings = null;
      for (long next = HEADER_BYTES; next < committed; ) {
        offset = next;
        byte[] payload = readRecord(file, offset, Math.min(committed, file.size()));
        next += RECORD_HEADER_BYTES + payload.length;
        edit = VersionEdit.decode(new ByteReader(payload, 0, payload.length));
        apply(edit, tables);
        identity = identity != null ? identity : edit.identity();
        settings = settings != null ? settings : edit.settings();
        visitor.visit(offset, next - offset, edit);
      }
      VersionEdit whole =
          new VersionEdit(
              edit.flushedSequence(),
              edit.nextFileNumber(),
              edit.logs(),
              List.of(),
              List.copyOf(tables.values()),
              identity,
              settings);
      return new Manifest(format, whole, List.of()).checked();
    } catch (MalformedException e) {
      throw e.at(file.path(), offset);
    }
  }

  /** What follows the stamp. */
  static byte[] encodeHeader(long committedLength) {
    ByteWriter header = new ByteWriter(HEADER_BYTES);
    header.putLong(committedLength);
    header.putInt(Bytes.crc32c(header.array(), 0, Long.BYTES));
    return header.toArray();
  }

  private static long committedLength(ReadableFile file) {
    MalformedException.check(file.size() >= HEADER_BYTES, "the header is cut short");
    byte[] header = file.read(FormatStamp.BYTES, HEADER_BYTES - FormatStamp.BYTES);
    long length = Bytes.getLong(header, 0);
    MalformedException.check(
        length > HEADER_BYTES && Arrays.equals(header, encodeHeader(length)),
        "the header's checksum does not match");
    return length;
  }

  /** The checksum is mixed with the offset, so a record is valid in one place only. */
  static byte[] encodeRecord(VersionEdit edit, long offset) {
    ByteWriter record = new ByteWriter(256);
    record.extend(RECORD_HEADER_BYTES);
    edit.encode(record);
    int length = record.length() - RECORD_HEADER_BYTES;
    Bytes.putInt(record.array(), 0, length);
    Bytes.putInt(
        record.array(),
        Integer.BYTES,
        Bytes.crc32c(record.array(), RECORD_HEADER_BYTES, length) ^ (int) offset);
    return record.toArray();
  }

  private static byte[] readRecord(ReadableFile file, long offset, long end) {
    String cutShort = "a committed record is cut short";
    MalformedException.check(offset + RECORD_HEADER_BYTES <= end, cutShort);
    byte[] header = file.read(offset, RECORD_HEADER_BYTES);
    int length = Bytes.getInt(header, 0);
    MalformedException.check(length > 0 && offset + RECORD_HEADER_BYTES + length <= end, cutShort);
    byte[] payload = file.read(offset + RECORD_HEADER_BYTES, length);
    MalformedException.check(
        Bytes.getInt(header, Integer.BYTES) == (Bytes.crc32c(payload, 0, length) ^ (int) offset),
        "the checksum does not match");
    return payload;
  }

  private static void apply(VersionEdit edit, Map<Long, VersionEdit.TableEntry> tables) {
    for (Long number : edit.removed()) {
      MalformedException.check(tables.remove(number) != null, "a file number is wrong");
    }
    for (VersionEdit.TableEntry table : edit.added()) {
      MalformedException.check(tables.put(table.number(), table) == null, "a file number is wrong");
    }
  }

  private Manifest checked() {
    MalformedException.check(
        files.flushedSequence() < Trailer.MAX_SEQUENCE / 2
            && files.nextFileNumber() < Long.MAX_VALUE / 16,
        "a count is out of range");
    Set<Long> numbers = new HashSet<>();
    Stream.concat(
            files.logs().stream().map(VersionEdit.LogEntry::number),
            files.added().stream().map(VersionEdit.TableEntry::number))
        .forEach(
            number ->
                MalformedException.check(
                    number < files.nextFileNumber() && numbers.add(number),
                    "a file number is wrong"));
    for (List<VersionEdit.TableEntry> run : files.runs()) {
      byte[] previousEnd = Bytes.empty();
      for (VersionEdit.TableEntry table : run) {
        MalformedException.check(
            Keys.compare(previousEnd, table.span().start()) <= 0 && !table.span().isEmpty(),
            "the tables of a level overlap");
        MalformedException.check(
            table.epoch() < files.nextFileNumber()
                && table.blobFiles().allMatch(blob -> blob.number() < files.nextFileNumber()),
            "a file number is wrong");
        previousEnd = table.span().end();
      }
    }
    return this;
  }
}
