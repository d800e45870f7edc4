package dev.varve.cli.verbs;

import dev.varve.api.Compression;
import dev.varve.cli.store.Target;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The option of the commands that write many tables. */
final class CompressionOption {
  @Option(
      names = "--compression",
      paramLabel = "KIND",
      description = "none, lz4 or zstd. The store remembers it. Default: as before, or lz4.")
  private @Nullable Compression compression;

  void applyTo(Target target) {
    if (compression != null) {
      target.compressWith(compression);
    }
  }
}
