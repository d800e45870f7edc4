package dev.varve.cli.verbs;

import dev.varve.Varve;
import dev.varve.api.KeyRange;
import dev.varve.api.Keyspace;
import dev.varve.api.Stats;
import dev.varve.api.StoreAccess;
import dev.varve.cli.io.DirectoryProgress;
import dev.varve.cli.io.Json;
import dev.varve.cli.io.Program;
import dev.varve.cli.io.Screen;
import dev.varve.cli.store.OpenStore;
import dev.varve.cli.store.Target;
import dev.varve.util.Printable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "compact",
    description = "Rewrite all tables as one sorted run, without what is dead.",
    footer = {
      "%nWith a range or a keyspace, it compacts those keys and leaves most other",
      "tables as they are. The sizes shown are the whole store's.",
      "%nExamples:",
      "  varve compact data",
      "  varve compact data --prefix 2025/",
      "  varve compact data --compression zstd"
    })
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
final class Compact implements Verb {
  @Mixin private RangeOptions keys;
  @Mixin private KeyspaceOption keyspace;
  @Mixin private EncodingOptions encoding;
  @Mixin private CompressionOption compression;

  @Override
  public int run(Target target, Screen screen) {
    KeyRange range = keys.range(encoding);
    boolean wholeStore = !keys.isGiven() && keyspace.name().isEmpty();
    compression.applyTo(target);
    OpenStore store = target.open(Target.Intent.CHANGE);
    StoreAccess chosen = keyspace.in(store);
    Varve db = store.db();
    db.flush();
    Stats before = db.stats();
    Stats after =
        DirectoryProgress.watch(
            screen,
            "compacting",
            target.directory(),
            target.directory(),
            () -> {
              if (wholeStore) {
                db.compact();
              } else if (chosen instanceof Keyspace named) {
                named.compact(range);
              } else {
                db.compact(range);
              }
              return db.stats();
            });
    screen.report(
        "%s in %s became %s"
            .formatted(
                Printable.size(before.tableBytes() + before.blobBytes()),
                Screen.count(before.sortedRuns(), "run"),
                Printable.size(after.tableBytes() + after.blobBytes())),
        Json.object()
            .put("bytesBefore", before.tableBytes() + before.blobBytes())
            .put("bytesAfter", after.tableBytes() + after.blobBytes()));
    return Program.OK;
  }
}
