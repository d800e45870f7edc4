package dev.varve.bench.filters;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.varve.api.KeyRange;
import dev.varve.filter.FilterType;
import dev.varve.filter.Sizing;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.rocksdb.ColumnFamilyDescriptor;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.DBOptions;
import org.rocksdb.FlushOptions;
import org.rocksdb.Options;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.Statistics;
import org.rocksdb.TableProperties;
import org.rocksdb.TickerType;
import org.rocksdb.WriteOptions;

/**
 * RocksDB with a column family for each keyspace, LZ4, and a block cache of 2 GiB. The rest is its
 * defaults.
 */
final class RocksSubject implements Subject {
  static {
    RocksDB.loadLibrary();
  }

  /** What RocksDB's Ribbon filter stores for each bit of a fingerprint, about. */
  private static final double RIBBON_OVERHEAD = 1.052;

  private final Statistics statistics = new Statistics();
  private final List<ColumnFamilyHandle> families = new ArrayList<>();
  private final ReadOptions readOptions = new ReadOptions().setPrefixSameAsStart(true);
  private final boolean scans;
  private final RocksDB db;

  /**
   * Any filter policy makes it use the filters that its tables have, and none makes it ignore them.
   */
  RocksSubject(Access access, boolean counting) {
    scans = access.scans();
    String path = access.directory().toString();
    DBOptions options = counting ? new DBOptions().setStatistics(statistics) : new DBOptions();
    ColumnFamilyOptions family =
        familyOptions(access.filters() ? "bloomfilter:10" : "nullptr", access.prefixBytes());
    try (Options none = new Options()) {
      db =
          RocksDB.openReadOnly(
              options,
              path,
              descriptors(RocksDB.listColumnFamilies(none, path).size(), family),
              families);
    } catch (RocksDBException e) {
      throw failure(e);
    }
  }

  private static IllegalStateException failure(RocksDBException e) {
    return new IllegalStateException("RocksDB failed: " + e.getMessage(), e);
  }

  /** The Java API has no class for the Ribbon filter, so the options are given as text. */
  private static ColumnFamilyOptions familyOptions(String filter, int prefixBytes) {
    Properties text = new Properties();
    text.setProperty("compression", "kLZ4Compression");
    text.setProperty("block_based_table_factory", "{block_cache=2G;filter_policy=" + filter + "}");
    ColumnFamilyOptions options =
        requireNonNull(
            ColumnFamilyOptions.getColumnFamilyOptionsFromProps(text),
            "RocksDB refused its options");
    return prefixBytes > 0 ? options.useFixedLengthPrefixExtractor(prefixBytes) : options;
  }

  private static List<ColumnFamilyDescriptor> descriptors(int count, ColumnFamilyOptions options) {
    return IntStream.range(0, count)
        .mapToObj(
            i ->
                new ColumnFamilyDescriptor(
                    (i == 0 ? "default" : "keyspace " + i).getBytes(UTF_8), options))
        .toList();
  }

  /**
   * Its Ribbon filter is sized by the bits of a Bloom filter with the same rate, so those are
   * worked out.
   */
  private static String filterOf(Setting setting) {
    if (setting.kind() == Setting.Kind.ROCKSDB_BLOOM) {
      return "bloomfilter:" + setting.bitsPerKey();
    }
    double rate =
        Math.max(1e-9, Math.min(0.5, Math.pow(0.5, setting.bitsPerKey() / RIBBON_OVERHEAD)));
    return "ribbonfilter:"
        + Sizing.ofKeysAndRate(FilterType.BLOCKED, 1_000_000, rate).bitsPerKey()
        + ":-1";
  }

  static void build(Path directory, Setting setting, Source source, long seed) {
    ColumnFamilyOptions family =
        familyOptions(filterOf(setting), setting.prefixBytes())
            .setWriteBufferSize(setting.memtableBytes())
            .setDisableAutoCompactions(setting.runs() != Setting.SETTLED);
    List<ColumnFamilyHandle> families = new ArrayList<>();
    try (family;
        DBOptions options =
            new DBOptions().setCreateIfMissing(true).setCreateMissingColumnFamilies(true);
        WriteOptions unlogged = new WriteOptions().setDisableWAL(true);
        FlushOptions wait = new FlushOptions().setWaitForFlush(true);
        RocksDB db =
            RocksDB.open(
                options, directory.toString(), descriptors(source.keyspaces(), family), families)) {
      setting.fill(
          source,
          seed,
          (key, value) ->
              run(() -> db.put(families.get(key.keyspace()), unlogged, key.bytes(), value)),
          () -> run(() -> db.flush(wait, families)));
      for (ColumnFamilyHandle each : families) {
        if (setting.runs() == 1) {
          db.compactRange(each);
        }
        while (setting.runs() == Setting.SETTLED
            && db.getLongProperty(each, "rocksdb.compaction-pending")
                    + db.getLongProperty("rocksdb.num-running-compactions")
                > 0) {
          LockSupport.parkNanos(10_000_000);
        }
      }
    } catch (RocksDBException e) {
      throw failure(e);
    }
  }

  private interface Action {
    void run() throws RocksDBException;
  }

  private static void run(Action action) {
    try {
      action.run();
    } catch (RocksDBException e) {
      throw failure(e);
    }
  }

  @Override
  public void ask(Probe probe) {
    ColumnFamilyHandle family = families.get(probe.keyspace());
    if (!scans) {
      run(() -> probe.check(db.get(family, readOptions, probe.key())));
      return;
    }
    try (RocksIterator entries = db.newIterator(family, readOptions)) {
      entries.seek(probe.key());
      probe.check(
          entries.isValid() && KeyRange.prefix(probe.key()).contains(entries.key())
              ? entries.value()
              : null);
    }
  }

  @Override
  public Counts count(Probe[] probes) {
    run(statistics::reset);
    Arrays.stream(probes).forEach(this::ask);
    long blocks = sum(TickerType.BLOCK_CACHE_DATA_HIT, TickerType.BLOCK_CACHE_DATA_MISS);
    return scans
        ? new Counts(
            blocks,
            sum(
                TickerType.LAST_LEVEL_SEEK_FILTER_MATCH,
                TickerType.NON_LAST_LEVEL_SEEK_FILTER_MATCH),
            sum(TickerType.LAST_LEVEL_SEEK_FILTERED, TickerType.NON_LAST_LEVEL_SEEK_FILTERED),
            Double.NaN)
        : new Counts(
            blocks,
            sum(TickerType.BLOOM_FILTER_FULL_POSITIVE)
                - sum(TickerType.BLOOM_FILTER_FULL_TRUE_POSITIVE),
            sum(TickerType.BLOOM_FILTER_USEFUL),
            Double.NaN);
  }

  private long sum(TickerType... tickers) {
    return Arrays.stream(tickers).mapToLong(statistics::getTickerCount).sum();
  }

  @Override
  public Shape shape() {
    List<TableProperties> tables = new ArrayList<>();
    families.forEach(
        family -> run(() -> tables.addAll(db.getPropertiesOfAllTables(family).values())));
    long bytes = tables.stream().mapToLong(TableProperties::getFilterSize).sum();
    int runs =
        families.stream()
            .mapToInt(
                family ->
                    db.getColumnFamilyMetaData(family).levels().stream()
                        .mapToInt(
                            level ->
                                level.level() == 0
                                    ? level.files().size()
                                    : Math.min(1, level.files().size()))
                        .sum())
            .max()
            .orElse(0);
    // It does not say how many prefixes its filters hold.
    return new Shape(
        runs,
        bytes,
        scans
            ? Double.NaN
            : 8.0 * bytes / tables.stream().mapToLong(TableProperties::getNumEntries).sum());
  }

  @Override
  public void readAll() {
    for (ColumnFamilyHandle family : families) {
      try (ReadOptions all = new ReadOptions().setTotalOrderSeek(true);
          RocksIterator entries = db.newIterator(family, all)) {
        for (entries.seekToFirst(); entries.isValid(); ) {
          entries.next();
        }
      }
    }
  }

  @Override
  public void close() {
    db.close();
    readOptions.close();
    statistics.close();
  }
}
