package dev.varve.tools;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.varve.api.BackupInfo;
import dev.varve.base.ByteReader;
import dev.varve.base.ByteWriter;
import dev.varve.base.FormatStamp;
import dev.varve.base.MalformedException;
import dev.varve.disk.ReadableFile;
import dev.varve.manifest.VersionEdit;
import dev.varve.util.Bytes;
import java.time.Instant;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * The file that makes a backup: the store's manifest, and the contents that each of its files had.
 * See docs/formats.md.
 *
 * @param files by their names in the store
 */
record BackupDescriptor(
    long id,
    long timeMillis,
    String store,
    long copiedBytes,
    VersionEdit manifest,
    Map<String, Content> files) {
  private static final FormatStamp STAMP = new FormatStamp("VarveBak", 1);

  /** A file's size, and its SHA-256 in hex, which is its name in the repository. */
  record Content(long bytes, String hash) {}

  BackupInfo info() {
    return new BackupInfo(
        id,
        Instant.ofEpochMilli(timeMillis),
        store,
        manifest.storeId(),
        files.size(),
        files.values().stream().mapToLong(Content::bytes).sum(),
        copiedBytes);
  }

  byte[] encode() {
    ByteWriter edit = new ByteWriter(256);
    manifest.encode(edit);
    ByteWriter out = new ByteWriter(256);
    out.put(STAMP.encode());
    out.putLong(timeMillis);
    out.putSized(store.getBytes(UTF_8));
    out.putVarint(copiedBytes);
    out.putSized(edit.toArray());
    manifest
        .dataFileNames()
        .map(name -> requireNonNull(files.get(name)))
        .forEach(
            content -> {
              out.putVarint(content.bytes);
              out.putSized(HexFormat.of().parseHex(content.hash));
            });
    out.putInt(Bytes.crc32c(out.array(), 0, out.length()));
    return out.toArray();
  }

  static BackupDescriptor read(ReadableFile file, long id) {
    STAMP.check(file, 0);
    try {
      MalformedException.check(
          file.size() >= FormatStamp.BYTES + Integer.BYTES && file.size() < 1 << 30,
          "it has the wrong size");
      byte[] bytes = file.read(0, (int) file.size());
      int end = bytes.length - Integer.BYTES;
      MalformedException.check(
          Bytes.getInt(bytes, end) == Bytes.crc32c(bytes, 0, end), "the checksum does not match");
      ByteReader in = new ByteReader(bytes, FormatStamp.BYTES, end);
      long timeMillis = in.getLong();
      String store = new String(in.getSized(), UTF_8);
      long copiedBytes = in.getVarint();
      byte[] edit = in.getSized();
      VersionEdit manifest = VersionEdit.decode(new ByteReader(edit, 0, edit.length));
      Map<String, Content> files = new LinkedHashMap<>();
      manifest
          .dataFileNames()
          .forEachOrdered(
              name ->
                  files.put(
                      name, new Content(in.getVarint(), HexFormat.of().formatHex(in.getSized()))));
      in.expectEnd();
      return new BackupDescriptor(id, timeMillis, store, copiedBytes, manifest, files);
    } catch (MalformedException e) {
      throw e.at(file.path(), 0);
    }
  }
}
