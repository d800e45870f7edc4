package dev.varve.tree;

import dev.varve.base.ByteReader;
import dev.varve.base.ByteWriter;
import dev.varve.base.Bytes;
import dev.varve.base.FormatStamp;
import dev.varve.base.Keys;
import dev.varve.base.MalformedException;
import dev.varve.base.RangeDeletions;
import dev.varve.base.Trailer;
import dev.varve.disk.ReadableFile;
import dev.varve.disk.WritableFile;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Reads and replaces the file that holds the {@link Manifest}. The command's {@code ManifestLayout}
 * follows its format too.
 */
public final class ManifestFile {
  public static final FormatStamp STAMP = new FormatStamp("VarveMan", 1);
  public static final int MAX_BYTES = 1 << 30;

  private ManifestFile() {}

  /** Makes the manifest durable, after the names of the files that it lists. */
  public static void write(StoreDirectory directory, Manifest manifest) {
    ByteWriter out = new ByteWriter(4096);
    out.put(STAMP.encode());
    encode(manifest, out);
    out.putInt(Bytes.crc32c(out.array(), 0, out.length()));

    directory.sync();
    Path fresh = directory.file(StoreDirectory.NEW_MANIFEST);
    try (WritableFile file = directory.disk().create(fresh)) {
      file.append(out.array(), 0, out.length());
      file.sync();
    }
    directory.disk().rename(fresh, directory.file(StoreDirectory.MANIFEST));
    directory.sync();
  }

  public static Manifest read(StoreDirectory directory) {
    try (ReadableFile file =
        directory.disk().open(directory.file(StoreDirectory.MANIFEST), false)) {
      return read(file);
    }
  }

  public static Manifest read(ReadableFile file) {
    STAMP.check(file, 0);
    try {
      MalformedException.check(file.size() <= MAX_BYTES, "it is too large");
      byte[] bytes = file.read(0, (int) file.size());
      int end = bytes.length - Integer.BYTES;
      MalformedException.check(
          Bytes.getInt(bytes, end) == Bytes.crc32c(bytes, 0, end), "the checksum does not match");
      return checked(decode(new ByteReader(bytes, FormatStamp.BYTES, end)));
    } catch (MalformedException e) {
      throw e.at(file.path(), FormatStamp.BYTES);
    }
  }

  private static void encode(Manifest manifest, ByteWriter out) {
    out.putVarint(manifest.flushedSequence());
    out.putVarint(manifest.nextFileNumber());
    out.putVarint(manifest.logs().size());
    for (Manifest.LogEntry log : manifest.logs()) {
      out.putVarint(log.number());
      out.putVarint(log.sealedBytes());
      out.putVarint(log.syncedBytes());
    }
    out.putVarint(manifest.level0Runs());
    out.putVarint(manifest.runs().size());
    for (List<Manifest.TableEntry> run : manifest.runs()) {
      out.putVarint(run.size());
      for (Manifest.TableEntry table : run) {
        out.putVarint(table.number());
        out.putVarint(table.bytes());
        out.putSized(table.span().smallest());
        out.putSized(table.span().largest());
      }
    }
    out.putVarint(manifest.deletions().size());
    for (RangeDeletions.Range range : manifest.deletions()) {
      out.putSized(range.start());
      out.putSized(range.end());
      out.putVarint(range.sequence());
    }
  }

  private static Manifest decode(ByteReader in) {
    Manifest manifest =
        new Manifest(
            in.getVarint(),
            in.getVarint(),
            list(in, () -> new Manifest.LogEntry(in.getVarint(), in.getVarint(), in.getVarint())),
            in.getCount(),
            list(in, () -> list(in, () -> decodeTable(in))),
            list(in, () -> new RangeDeletions.Range(in.getSized(), in.getSized(), in.getVarint())));
    in.expectEnd();
    return manifest;
  }

  private static Manifest.TableEntry decodeTable(ByteReader in) {
    return new Manifest.TableEntry(
        in.getVarint(), in.getVarint(), new Span(in.getSized(), in.getSized()));
  }

  private static <T> List<T> list(ByteReader in, Supplier<T> item) {
    return Stream.generate(item).limit(in.getCount()).toList();
  }

  private static Manifest checked(Manifest manifest) {
    MalformedException.check(
        manifest.flushedSequence() < Trailer.MAX_SEQUENCE / 2
            && manifest.level0Runs() <= manifest.runs().size(),
        "a count is out of range");
    Set<Long> numbers = new HashSet<>();
    Stream.concat(
            manifest.logs().stream().map(Manifest.LogEntry::number),
            manifest.tables().stream().map(Manifest.TableEntry::number))
        .forEach(
            number ->
                MalformedException.check(
                    number < manifest.nextFileNumber() && numbers.add(number),
                    "a file number is wrong"));
    for (int i = 0; i < manifest.runs().size(); i++) {
      List<Manifest.TableEntry> run = manifest.runs().get(i);
      MalformedException.check(
          i < manifest.level0Runs() ? run.size() == 1 : !run.isEmpty(), "a run has a wrong size");
      byte[] previous = Bytes.empty();
      for (Manifest.TableEntry table : run) {
        MalformedException.check(
            Keys.compare(previous, table.span().smallest()) < 0
                && Keys.compare(table.span().smallest(), table.span().largest()) <= 0,
            "the tables of a run overlap");
        previous = table.span().largest();
      }
    }
    byte[] end = Bytes.empty();
    for (RangeDeletions.Range range : manifest.deletions()) {
      MalformedException.check(
          Keys.compare(end, range.start()) <= 0 && Keys.compare(range.start(), range.end()) < 0,
          "range deletions overlap");
      end = range.end();
    }
    return manifest;
  }
}
