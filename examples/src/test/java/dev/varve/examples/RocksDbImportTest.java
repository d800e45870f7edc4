package dev.varve.examples;

import static dev.varve.testkit.Samples.utf8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.Varve;
import dev.varve.api.Codecs;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.stream.Stream;
import org.assertj.core.util.Lists;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.rocksdb.BuiltinComparator;
import org.rocksdb.ColumnFamilyDescriptor;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.CompactRangeOptions;
import org.rocksdb.CompactRangeOptions.BottommostLevelCompaction;
import org.rocksdb.FlushOptions;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.StringAppendOperator;
import org.rocksdb.TtlDB;
import org.rocksdb.UInt64AddOperator;

class RocksDbImportTest {
  @TempDir Path dir;

  private interface Writes {
    void to(RocksDB rocks) throws RocksDBException;
  }

  @BeforeAll
  static void loadRocksDb() {
    RocksDB.loadLibrary();
  }

  /** RocksDB leaves the writes in its log, unless they flush. */
  private void source(Options options, Writes writes) throws RocksDBException {
    try (options;
        RocksDB rocks =
            RocksDB.open(options.setCreateIfMissing(true), dir.resolve("rocks").toString())) {
      writes.to(rocks);
    }
  }

  private Path sourceFile(String glob) throws IOException {
    try (DirectoryStream<Path> files = Files.newDirectoryStream(dir.resolve("rocks"), glob)) {
      return Collections.max(Lists.newArrayList(files));
    }
  }

  private void editOptions(String regex, String replacement) throws IOException {
    Path file = sourceFile("OPTIONS-*");
    Files.writeString(file, Files.readString(file).replaceAll(regex, replacement));
  }

  private Varve imported(String... readings) throws Exception {
    RocksDbImport.main(
        Stream.concat(
                Stream.of(dir.resolve("rocks").toString(), dir.resolve("varve").toString()),
                Stream.of(readings))
            .toArray(String[]::new));
    return Varve.open(dir.resolve("varve"));
  }

  private void assertRefused(String cause, String... readings) {
    assertThatThrownBy(() -> imported(readings).close()).hasMessageContaining(cause);
    try (Varve db = Varve.open(dir.resolve("varve"))) {
      assertThat(db.tables()).isEmpty();
    }
  }

  private static void mergeTwice(RocksDB rocks) throws RocksDBException {
    rocks.merge(utf8("list"), utf8("x"));
    rocks.merge(utf8("list"), utf8("y"));
    rocks.put(utf8("later"), utf8("z"));
  }

  @ParameterizedTest
  @ValueSource(strings = {",", ";", " ", "\n", "", "="})
  void appendsAreJoinedByTheDelimiterThatIsNamed(String delimiter) throws Exception {
    source(
        new Options().setMergeOperator(new StringAppendOperator(delimiter)),
        RocksDbImportTest::mergeTwice);
    assertRefused("StringAppendOperator");
    assertRefused("no column family named typo", "default=none", "typo=none");
    try (Varve db = imported("default=append:" + delimiter)) {
      assertThat(db.asMap(Codecs.STRING, Codecs.STRING))
          .isEqualTo(Map.of("list", "x" + delimiter + "y", "later", "z"));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"in the log", "in a table", "compacted"})
  void aProgramsOwnOperatorIsRefusedWhileOperandsAreLeft(String operands) throws Exception {
    source(
        new Options().setMergeOperator(new StringAppendOperator(',')).setParanoidChecks(false),
        rocks -> {
          mergeTwice(rocks);
          if (!operands.equals("in the log")) {
            rocks.flush(new FlushOptions());
          }
          if (operands.equals("compacted")) {
            rocks.compactRange(
                rocks.getDefaultColumnFamily(),
                null,
                null,
                new CompactRangeOptions()
                    .setBottommostLevelCompaction(BottommostLevelCompaction.kForce));
          }
        });
    editOptions("merge_operator=.*", "merge_operator=OurOwn");
    assertRefused("OurOwn");
    if (operands.equals("compacted")) {
      try (Varve db = imported("default=none")) {
        assertThat(db.get(utf8("list"))).isEqualTo(utf8("x,y"));
      }
    } else {
      assertRefused("erge", "default=none");
    }
  }

  @Test
  void aCounterGoesOnCounting() throws Exception {
    byte[] five = {5, 0, 0, 0, 0, 0, 0, 0};
    source(
        new Options().setMergeOperator(new UInt64AddOperator()),
        rocks -> {
          rocks.merge(utf8("hits"), five);
          rocks.merge(utf8("hits"), five);
        });
    assertRefused("UInt64AddOperator");
    try (Varve db = imported("default=counters")) {
      db.add(utf8("hits"), 1);
      assertThat(db.get(utf8("hits"))).isEqualTo(Codecs.LONG.encode(11L));
    }
  }

  @Test
  void aFamilyWithOtherValuesIsNotTakenForCounters() throws Exception {
    source(
        new Options().setMergeOperator(new UInt64AddOperator()),
        rocks -> rocks.put(utf8("name"), utf8("Ada")));
    assertRefused("a value of 3 bytes", "default=counters");
    try (Varve db = imported("default=uint64add")) {
      assertThat(db.get(utf8("name"))).isEqualTo(utf8("Ada"));
    }
  }

  @Test
  void theTimesOfATtlDbBecomeDeadlines() throws Exception {
    Instant before = Instant.now().truncatedTo(ChronoUnit.SECONDS);
    try (Options options = new Options().setCreateIfMissing(true);
        TtlDB rocks = TtlDB.open(options, dir.resolve("rocks").toString(), 86_400, false)) {
      rocks.put(utf8("session"), utf8("Ada"));
    }
    assertRefused("TtlDB");
    try (Varve db = imported("default=ttl:86400")) {
      assertThat(db.get(utf8("session"))).isEqualTo(utf8("Ada"));
      assertThat(db.expiresAt(utf8("session")).orElseThrow().minusSeconds(86_400))
          .isBetween(before, Instant.now());
    }
  }

  @Test
  void anotherOrderOfKeysIsRefused() throws Exception {
    source(
        new Options().setComparator(BuiltinComparator.REVERSE_BYTEWISE_COMPARATOR),
        rocks -> rocks.put(utf8("a"), utf8("b")));
    assertRefused("ReverseBytewiseComparator");
  }

  /** Byte 5 is in the first record's length, where damage looks like a log that was cut short. */
  @ParameterizedTest
  @ValueSource(ints = {5, 20})
  void aDamagedLogIsRefused(int offset) throws Exception {
    source(new Options().setParanoidChecks(false), rocks -> rocks.put(utf8("key"), utf8("value")));
    Path log = sourceFile("*.log");
    byte[] bytes = Files.readAllBytes(log);
    bytes[offset] ^= 1;
    Files.write(log, bytes);
    assertRefused("log");
  }

  @Test
  void optionsThatLeadToAnotherLogAreRefused() throws Exception {
    source(new Options(), rocks -> rocks.put(utf8("key"), utf8("value")));
    Path original = Files.createDirectory(dir.resolve("original"));
    editOptions("\\[DBOptions]", Matcher.quoteReplacement("[DBOptions]\n  wal_dir=" + original));
    assertRefused("wal_dir");
  }

  @Test
  void optionsThatLackAFamilyAreRefused() throws Exception {
    source(
        new Options(),
        rocks -> rocks.createColumnFamily(new ColumnFamilyDescriptor(utf8("late"))).close());
    editOptions("(?s)\\[CFOptions \"late\"].*", "");
    assertRefused("column families");
  }

  @Test
  void everyColumnFamilyArrivesWithItsLogAndItsMergesOrNothingDoes() throws Exception {
    String source = dir.resolve("rocks").toString();
    try (Options options = new Options().setCreateIfMissing(true);
        ColumnFamilyOptions merging =
            new ColumnFamilyOptions().setMergeOperator(new StringAppendOperator(','));
        FlushOptions wait = new FlushOptions().setWaitForFlush(true);
        RocksDB rocks = RocksDB.open(options, source)) {
      ColumnFamilyHandle tags =
          rocks.createColumnFamily(new ColumnFamilyDescriptor(utf8("étiquettes"), merging));
      rocks.createColumnFamily(new ColumnFamilyDescriptor(utf8("empty")));
      for (int i = 0; i < 20_000; i++) {
        rocks.put(utf8("key" + i), utf8("value" + i));
      }
      rocks.flush(wait);
      rocks.delete(utf8("key7"));
      rocks.merge(tags, utf8("a"), utf8("x"));
      rocks.merge(tags, utf8("a"), utf8("y"));
    }
    try (Varve db = imported("étiquettes=append:,")) {
      assertThat(db.keyspaces()).containsExactly("empty", "étiquettes");
      assertThat(db.asMap(Codecs.STRING, Codecs.STRING))
          .hasSize(19_999)
          .containsEntry("key19999", "value19999")
          .doesNotContainKey("key7");
      assertThat(db.keyspace("étiquettes").get(utf8("a"))).isEqualTo(utf8("x,y"));
    }

    Path table = sourceFile("*.sst");
    byte[] bytes = Files.readAllBytes(table);
    bytes[bytes.length / 2] ^= 1;
    Files.write(table, bytes);
    assertThatThrownBy(
            () ->
                RocksDbImport.main(
                    new String[] {source, dir.resolve("none").toString(), "étiquettes=append:,"}))
        .isInstanceOf(RocksDBException.class);
    try (Varve db = Varve.open(dir.resolve("none"))) {
      assertThat(db.tables()).isEmpty();
    }
  }
}
