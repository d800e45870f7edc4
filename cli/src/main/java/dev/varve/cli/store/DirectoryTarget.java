package dev.varve.cli.store;

import dev.varve.Varve;
import dev.varve.VarveBuilder;
import dev.varve.api.Compression;
import dev.varve.cli.io.UserError;
import dev.varve.manifest.StoreDirectory;
import java.nio.file.Files;
import java.nio.file.Path;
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
      VarveBuilder builder = writable ? Varve.builder() : Varve.builder().readOnly();
      store =
          new OpenStore((chosen == null ? builder : builder.compression(chosen)).open(directory));
    }
    return store;
  }

  @Override
  public void compressWith(Compression compression) {
    release();
    chosen = compression;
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
