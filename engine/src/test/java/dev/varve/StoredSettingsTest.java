package dev.varve;

import static dev.varve.Rig.key;
import static dev.varve.Rig.value;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.api.Compression;
import dev.varve.api.FilterPolicy;
import dev.varve.api.KeyRange;
import dev.varve.api.Prefixes;
import dev.varve.disk.LocalDisk;
import dev.varve.manifest.Manifest;
import dev.varve.manifest.ManifestWriter;
import dev.varve.manifest.StoreDirectory;
import dev.varve.manifest.StoredSettings;
import dev.varve.manifest.VersionEdit;
import dev.varve.sstable.TableProperties;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A store remembers its filter policy and its compression. */
class StoredSettingsTest {
  private static final FilterPolicy CHOSEN = withRules(FilterPolicy.ribbon(15.5).uniform());

  @TempDir Path dir;
  private Path store;

  private static FilterPolicy withRules(FilterPolicy policy) {
    return policy
        .withRanges(10)
        .withPrefixes(Prefixes.ofLength(9))
        .withPrefixes("événements", Prefixes.upTo((byte) '0'));
  }

  @BeforeEach
  void create() {
    store = dir.resolve("store");
    try (Varve db = Varve.builder().filter(CHOSEN).compression(Compression.ZSTD).open(store)) {
      for (var keyspace : List.of(db, db.keyspace("événements"), db.keyspace("other"))) {
        keyspace.put(key(1), value(1));
      }
    }
  }

  @Test
  void anOpenerWhoSetsNeitherKeepsBoth() {
    assertWrites(store, CHOSEN, Compression.ZSTD);
  }

  @Test
  void anOpenerWhoSetsOneChangesThatOneUnlessItOnlyReads() {
    Varve.builder().compression(Compression.NONE).open(store).close();
    Varve.builder().readOnly().filter(FilterPolicy.bloom(3)).open(store).close();
    assertWrites(store, CHOSEN, Compression.NONE);
    Varve.builder().filter(FilterPolicy.none()).open(store).close();
    assertWrites(store, FilterPolicy.none(), Compression.NONE);
  }

  @Test
  void everyKindOfCopyTakesThemAlong() {
    try (Varve db = Varve.builder().readOnly().open(store)) {
      db.checkpoint(dir.resolve("checkpoint"));
      db.backup(dir.resolve("backups"));
    }
    Varve.restore(dir.resolve("backups"), dir.resolve("restored"));
    Varve.salvage(store, dir.resolve("salvaged"));
    for (String copy : List.of("checkpoint", "restored", "salvaged")) {
      assertWrites(dir.resolve(copy), CHOSEN, Compression.ZSTD);
    }
  }

  @Test
  void aStoreOfAnEarlierReleaseGoesByItsNewestTableThatHasKeys() {
    try (Varve db = Varve.open(store)) {
      db.deleteRange(KeyRange.prefix(key(1)));
    }
    StoreDirectory directory = new StoreDirectory(new LocalDisk(), store);
    VersionEdit files = Manifest.read(directory).files();
    VersionEdit bare =
        new VersionEdit(
            files.flushedSequence(), files.nextFileNumber(), List.of(), List.of(), files.added());
    try (ManifestWriter manifest = new ManifestWriter(directory, pause -> {})) {
      manifest.commit(bare, () -> bare, 0);
    }
    assertWrites(store, withRules(FilterPolicy.ribbon(10)), Compression.ZSTD);
  }

  @Test
  void salvageWithoutAManifestGoesByTheNewestTable() throws IOException {
    Files.delete(store.resolve(StoreDirectory.MANIFEST));
    Varve.salvage(store, dir.resolve("copy"));
    assertWrites(
        dir.resolve("copy"),
        FilterPolicy.ribbon(10).withRanges(10).withPrefixes(Prefixes.ofLength(9)),
        Compression.ZSTD);
  }

  /** An opener who sets nothing must write the same table as one who sets these. */
  private void assertWrites(Path path, FilterPolicy filter, Compression compression) {
    TableProperties kept = flushOneTable(Varve.builder(), path);
    assertThat(filesOf(path).settings()).isEqualTo(new StoredSettings(filter, compression));
    TableProperties set =
        flushOneTable(Varve.builder().filter(filter).compression(compression), path);
    assertThat(kept.compression()).isEqualTo(set.compression());
    assertThat(kept.filter().kind()).isEqualTo(set.filter().kind());
    assertThat(kept.prefixes()).isEqualTo(set.prefixes());
  }

  private static TableProperties flushOneTable(VarveBuilder builder, Path path) {
    try (Varve db = builder.manualCompaction().open(path)) {
      for (var keyspace : List.of(db, db.keyspace("événements"), db.keyspace("other"))) {
        keyspace.put(key(2), value(2));
      }
    }
    return filesOf(path).runs().get(0).get(0).properties();
  }

  private static VersionEdit filesOf(Path path) {
    return Manifest.read(new StoreDirectory(new LocalDisk(), path)).files();
  }
}
