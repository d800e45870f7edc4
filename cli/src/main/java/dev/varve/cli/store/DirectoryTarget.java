package dev.varve.cli.store;

import dev.varve.Varve;
import dev.varve.api.Compression;
import dev.varve.cli.io.UserError;
import dev.varve.disk.LocalDisk;
import dev.varve.manifest.Manifest;
import dev.varve.manifest.StoreDirectory;
import dev.varve.manifest.VersionEdit;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/**
 * A user's store. It is open read-only until a command wants to write, so reading changes nothing.
 */
public final class DirectoryTarget implements Target {
  private final Path directory;
  private @Nullable OpenStore store;
  private boolean writable;
  private @Nullable Compression chosen;

  public DirectoryTarget(Path directory) {
    UserError.check(!directory.toString().isEmpty(), "the directory's name is empty");
    this.directory = directory;
  }

  @Override
  public OpenStore open(Intent intent) {
    if (store == null || (intent != Intent.READ && !writable)) {
      release();
      if (intent == Intent.CHANGE && !Files.exists(directory.resolve(StoreDirectory.MANIFEST))) {
        Varve.builder()
            .readOnly()
            .open(directory)
            .close(); // Throws an error that describes the directory.
      }
      writable = intent != Intent.READ;
      store =
          new OpenStore(
              (writable ? Varve.builder().compression(compression()) : Varve.builder().readOnly())
                  .open(directory));
    }
    return store;
  }

  @Override
  public void compressWith(Compression compression) {
    release();
    chosen = compression;
  }

  /**
   * Unless the user has chosen, that of the newest table: a put must not turn a Zstd store into
   * another.
   */
  private Compression compression() {
    if (chosen != null) {
      return chosen;
    }
    StoreDirectory files = new StoreDirectory(new LocalDisk(), directory);
    return (files.hasStamp(StoreDirectory.MANIFEST) ? Manifest.read(files) : Manifest.EMPTY)
        .files().added().stream()
            .max(Comparator.comparingLong(VersionEdit.TableEntry::number))
            .map(VersionEdit.TableEntry::properties)
            .map(table -> Compression.valueOf(table.compression().name()))
            .orElse(Compression.LZ4);
  }

  @Override
  public Path directory() {
    return directory;
  }

  @Override
  public int batchBytes() {
    return 1 << 20;
  }

  @Override
  public void release() {
    OpenStore last = store;
    store = null;
    if (last != null) {
      last.db().close();
    }
  }

  @Override
  public void close() {
    release();
  }
}
