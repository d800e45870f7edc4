package dev.varve.examples;

import static dev.varve.testkit.Samples.utf8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.Varve;
import dev.varve.api.Codecs;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.rocksdb.ColumnFamilyDescriptor;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.FlushOptions;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.StringAppendOperator;

class RocksDbImportTest {
  @TempDir Path dir;

  @Test
  void everyColumnFamilyArrivesWithItsLogAndItsMergesOrNothingDoes() throws Exception {
    String source = dir.resolve("rocks").toString();
    RocksDB.loadLibrary();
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
    RocksDbImport.main(new String[] {source, dir.resolve("varve").toString()});
    try (Varve db = Varve.open(dir.resolve("varve"))) {
      assertThat(db.keyspaces()).containsExactly("empty", "étiquettes");
      assertThat(db.asMap(Codecs.STRING, Codecs.STRING))
          .hasSize(19_999)
          .containsEntry("key19999", "value19999")
          .doesNotContainKey("key7");
      assertThat(db.keyspace("étiquettes").get(utf8("a"))).isEqualTo(utf8("x,y"));
    }

    Path table =
        Path.of(source).toFile().listFiles((parent, name) -> name.endsWith(".sst"))[0].toPath();
    byte[] bytes = Files.readAllBytes(table);
    bytes[bytes.length / 2] ^= 1;
    Files.write(table, bytes);
    assertThatThrownBy(
            () -> RocksDbImport.main(new String[] {source, dir.resolve("none").toString()}))
        .isInstanceOf(RocksDBException.class);
    try (Varve db = Varve.open(dir.resolve("none"))) {
      assertThat(db.tables()).isEmpty();
    }
  }
}
