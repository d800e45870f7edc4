package dev.varve.examples;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.varve.Varve;
import dev.varve.api.Codecs;
import dev.varve.api.Ingestion;
import dev.varve.api.KeyspaceLoader;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.rocksdb.ColumnFamilyDescriptor;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.ConfigOptions;
import org.rocksdb.DBOptions;
import org.rocksdb.Env;
import org.rocksdb.Options;
import org.rocksdb.OptionsUtil;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.StringAppendOperator;
import org.rocksdb.WALRecoveryMode;

/**
 * Copies a RocksDB directory into a Varve store: its default column family as the store's own keys,
 * and each other as the keyspace of its name. It is one ingestion, so a run that fails or is killed
 * copies nothing. Stop the program that writes the directory first.
 *
 * <p>RocksDB's options file cannot be trusted to say what values mean: it loses some delimiters,
 * and an operator that cannot be rebuilt from it is dropped in silence. So a family that has a
 * merge operator or a TTL is refused until the user says how to read it.
 */
public final class RocksDbImport {
  private static final String USAGE =
      """
      give the RocksDB directory, the Varve one, and for each column family with a merge operator or a TTL one of:
        FAMILY=append:DELIMITER  StringAppendOperator
        FAMILY=counters          UInt64AddOperator; every value becomes a counter for Varve's add
        FAMILY=uint64add, max    that operator of RocksDB; the values keep their bytes
        FAMILY=none              no operator; a forced full compaction must have merged every operand
        FAMILY=ttl:SECONDS       TtlDB; each value's time becomes a deadline, or none for 0""";

  /** Puts one of RocksDB's entries as Varve should hold it. */
  private interface Conversion {
    void put(KeyspaceLoader target, byte[] key, byte[] value);
  }

  private RocksDbImport() {}

  public static void main(String[] args) throws IOException, RocksDBException {
    check(args.length >= 2, USAGE);
    Map<String, String> readings = new HashMap<>();
    for (int i = 2; i < args.length; i++) {
      String[] parts = args[i].split("=", 2);
      check(parts.length == 2 && readings.put(parts[0], parts[1]) == null, USAGE);
    }
    RocksDB.loadLibrary();
    List<ColumnFamilyDescriptor> descriptors = new ArrayList<>();
    List<ColumnFamilyHandle> families = new ArrayList<>();
    try (ConfigOptions config = new ConfigOptions().setIgnoreUnknownOptions(true);
        DBOptions options = new DBOptions()) {
      OptionsUtil.loadLatestOptions(config, args[0], options, descriptors);
      checkOptionsAreCurrent(Path.of(args[0]), options, descriptors);
      List<Conversion> conversions = prepare(args[0], descriptors, readings);
      try (RocksDB source = openWhole(args[0], options, descriptors, families);
          Varve target = Varve.open(Path.of(args[1]));
          Ingestion load = target.ingest()) {
        for (int i = 0; i < families.size(); i++) {
          String name = Codecs.STRING.decode(families.get(i).getName());
          copy(
              source,
              families.get(i),
              conversions.get(i),
              name.equals("default") ? load : load.keyspace(name));
        }
        System.out.println(
            "copied " + load.commit() + " keys of " + families.size() + " column families");
      }
    }
  }

  /** A read-only RocksDB does not mind if it is told of too few families, or of the wrong log. */
  private static void checkOptionsAreCurrent(
      Path directory, DBOptions options, List<ColumnFamilyDescriptor> descriptors)
      throws IOException, RocksDBException {
    String remedy = "; open the directory once with its own program";
    try (Options defaults = new Options()) {
      check(
          RocksDB.listColumnFamilies(defaults, directory.toString()).size() == descriptors.size(),
          "the options file does not have the directory's column families" + remedy);
    }
    try (DirectoryStream<Path> logs = Files.newDirectoryStream(directory, "[0-9]*.log")) {
      Path walDir = Path.of(options.walDir());
      check(
          options.walDir().isEmpty()
              || !logs.iterator().hasNext()
              || (Files.exists(walDir) && Files.isSameFile(walDir, directory)),
          "the directory has a log, but its options file has wal_dir=" + walDir + remedy);
    }
  }

  /** Gives each family the merge operator that the user named, and returns their conversions. */
  private static List<Conversion> prepare(
      String directory, List<ColumnFamilyDescriptor> descriptors, Map<String, String> readings)
      throws IOException, RocksDBException {
    // RocksJava has no getters for these options. The file has the families in the same order.
    Path file =
        Path.of(directory, OptionsUtil.getLatestOptionsFileName(directory, Env.getDefault()));
    String[] sections = Files.readString(file, ISO_8859_1).split("\n\\[CFOptions ", -1);
    List<Conversion> conversions = new ArrayList<>();
    for (int i = 0; i < descriptors.size(); i++) {
      String name = Codecs.STRING.decode(descriptors.get(i).getName());
      String stored = sections[i + 1];
      String comparator = option(stored, "comparator");
      String operator = option(stored, "merge_operator");
      String reading = readings.getOrDefault(name, "");
      readings.remove(name);
      String family = "the column family " + name;
      check(
          comparator.equals("leveldb.BytewiseComparator"),
          family + " is ordered by " + comparator + ", and Varve orders keys only by their bytes");
      check(
          !stored.contains("TtlCompactionFilter") || reading.startsWith("ttl:"),
          family + " is a TtlDB's; " + USAGE);
      check(
          operator.equals("nullptr") || !reading.isEmpty(),
          family + " has the merge operator " + operator + "; " + USAGE);
      conversions.add(readAs(descriptors.get(i).getOptions(), reading));
    }
    check(
        readings.isEmpty(),
        "there is no column family named " + String.join(" or ", readings.keySet()));
    return conversions;
  }

  private static String option(String section, String name) {
    Matcher line = Pattern.compile("(?m)^ *" + name + "=(.*)").matcher(section);
    return line.find() ? line.group(1) : "nullptr";
  }

  private static Conversion readAs(ColumnFamilyOptions options, String reading) {
    // A name that RocksDB does not know leaves no operator, and reading an operand then fails.
    options.setMergeOperatorName("none");
    if (reading.startsWith("append:")) {
      options.setMergeOperator(new StringAppendOperator(reading.substring("append:".length())));
    } else if (reading.equals("counters")) {
      options.setMergeOperatorName("uint64add");
      return RocksDbImport::putCounter;
    } else if (reading.matches("ttl:\\d{1,10}")) {
      long seconds = Long.parseLong(reading.substring("ttl:".length()));
      return (target, key, value) -> putWithTtl(target, key, value, seconds);
    } else if (reading.matches("uint64add|max")) {
      options.setMergeOperatorName(reading);
    } else {
      check(reading.matches("none|"), "cannot read a family as " + reading + "; " + USAGE);
    }
    return KeyspaceLoader::put;
  }

  /** RocksDB's counters have their lowest byte first. */
  private static void putCounter(KeyspaceLoader target, byte[] key, byte[] value) {
    if (value.length != Long.BYTES) {
      throw new IllegalArgumentException(
          "a value of "
              + value.length
              + " bytes is no counter; uint64add keeps all values as they are");
    }
    target.put(key, Codecs.LONG.encode(ByteBuffer.wrap(value).order(LITTLE_ENDIAN).getLong()));
  }

  /** A TtlDB ends each value with the second in which it was written. */
  private static void putWithTtl(KeyspaceLoader target, byte[] key, byte[] value, long seconds) {
    int end = value.length - Integer.BYTES;
    check(end >= 0, "a value is too short to be a TtlDB's");
    long written = Integer.toUnsignedLong(ByteBuffer.wrap(value).order(LITTLE_ENDIAN).getInt(end));
    if (seconds == 0) {
      target.put(key, Arrays.copyOf(value, end));
    } else {
      target.put(key, Arrays.copyOf(value, end), Instant.ofEpochSecond(written + seconds));
    }
  }

  /** By default RocksDB stops at the first record that it cannot replay, and reports success. */
  private static RocksDB openWhole(
      String directory,
      DBOptions options,
      List<ColumnFamilyDescriptor> descriptors,
      List<ColumnFamilyHandle> families)
      throws IOException {
    options
        .setWalRecoveryMode(WALRecoveryMode.AbsoluteConsistency)
        .setParanoidChecks(true)
        .setBestEffortsRecovery(false);
    try {
      return RocksDB.openReadOnly(options, directory, descriptors, families);
    } catch (RocksDBException e) {
      throw new IOException(
          "RocksDB cannot read all of %s and its log: %s. If its program crashed, let that recover it first"
              .formatted(directory, e.getMessage()),
          e);
    }
  }

  private static void copy(
      RocksDB source, ColumnFamilyHandle family, Conversion conversion, KeyspaceLoader target)
      throws RocksDBException {
    // With a prefix extractor, any other kind of seek may leave keys out.
    try (ReadOptions all = new ReadOptions().setTotalOrderSeek(true).setFillCache(false);
        RocksIterator entries = source.newIterator(family, all)) {
      for (entries.seekToFirst(); entries.isValid(); entries.next()) {
        conversion.put(target, entries.key(), entries.value());
      }
      entries.status(); // An error looks like the end until this is asked.
    }
  }

  private static void check(boolean condition, String refusal) {
    if (!condition) {
      throw new IllegalArgumentException(refusal);
    }
  }
}
