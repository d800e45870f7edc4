package dev.varve.examples;

import dev.varve.Varve;
import dev.varve.api.Codecs;
import dev.varve.api.Ingestion;
import dev.varve.api.KeyspaceLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.rocksdb.ColumnFamilyDescriptor;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.ConfigOptions;
import org.rocksdb.DBOptions;
import org.rocksdb.OptionsUtil;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;

/**
 * Copies a RocksDB directory into a Varve store: its default column family as the store's own keys,
 * and each other as the keyspace of its name. It is one ingestion, so a run that fails or is killed
 * copies nothing. Stop the program that writes the directory first.
 */
public final class RocksDbImport {
  private RocksDbImport() {}

  public static void main(String[] args) throws RocksDBException {
    if (args.length != 2) {
      throw new IllegalArgumentException("give the RocksDB directory, and then the Varve one");
    }
    RocksDB.loadLibrary();
    List<ColumnFamilyDescriptor> descriptors = new ArrayList<>();
    List<ColumnFamilyHandle> families = new ArrayList<>();
    try (ConfigOptions config = new ConfigOptions().setIgnoreUnknownOptions(true);
        DBOptions options = new DBOptions()) {
      // The stored options name the merge operators, without which a merged value cannot be read.
      OptionsUtil.loadLatestOptions(config, args[0], options, descriptors);
      try (RocksDB source = RocksDB.openReadOnly(options, args[0], descriptors, families);
          Varve target = Varve.open(Path.of(args[1]));
          Ingestion load = target.ingest()) {
        for (ColumnFamilyHandle family : families) {
          byte[] name = family.getName();
          copy(
              source,
              family,
              Arrays.equals(name, RocksDB.DEFAULT_COLUMN_FAMILY)
                  ? load
                  : load.keyspace(Codecs.STRING.decode(name)));
        }
        System.out.println(
            "copied " + load.commit() + " keys of " + families.size() + " column families");
      }
    }
  }

  private static void copy(RocksDB source, ColumnFamilyHandle family, KeyspaceLoader target)
      throws RocksDBException {
    // With a prefix extractor, any other kind of seek may leave keys out.
    try (ReadOptions all = new ReadOptions().setTotalOrderSeek(true).setFillCache(false);
        RocksIterator entries = source.newIterator(family, all)) {
      for (entries.seekToFirst(); entries.isValid(); entries.next()) {
        target.put(entries.key(), entries.value());
      }
      entries.status(); // An error looks like the end until this is asked.
    }
  }
}
