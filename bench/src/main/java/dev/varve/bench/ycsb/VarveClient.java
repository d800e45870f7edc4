package dev.varve.bench.ycsb;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.varve.Varve;
import dev.varve.api.Durability;
import dev.varve.api.KeyRange;
import dev.varve.api.Scan;
import dev.varve.base.ByteReader;
import dev.varve.base.ByteWriter;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.Vector;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import site.ycsb.ByteArrayByteIterator;
import site.ycsb.ByteIterator;
import site.ycsb.DB;
import site.ycsb.DBException;
import site.ycsb.Status;

/**
 * YCSB's view of a store: a record is one value under {@code table NUL key}. The properties are
 * {@code varve.dir} and {@code varve.durability} (default {@code LOGGED}). All threads share one
 * store.
 */
public final class VarveClient extends DB {
  /** An update reads, changes and writes a record, so two on one key must take turns. */
  private static final Object[] RECORD_LOCKS = Stream.generate(Object::new).limit(1024).toArray();

  private static @Nullable Varve shared;
  private static int users;

  @SuppressWarnings("NullAway.Init") // YCSB calls init first.
  private Varve db;

  public VarveClient() {}

  @Override
  public void init() throws DBException {
    db = join(getProperties());
  }

  private static synchronized Varve join(Properties properties) throws DBException {
    String directory = properties.getProperty("varve.dir");
    if (directory == null) {
      throw new DBException("name the store's directory with -p varve.dir=DIR");
    }
    if (shared == null) {
      String mode = properties.getProperty("varve.durability", "LOGGED").toUpperCase(Locale.ROOT);
      shared = Varve.builder().durability(Durability.valueOf(mode)).open(Path.of(directory));
    }
    users++;
    return shared;
  }

  @Override
  public void cleanup() {
    leave();
  }

  private static synchronized void leave() {
    if (--users == 0) {
      requireNonNull(shared).close();
      shared = null;
    }
  }

  @Override
  public Status read(
      String table, String key, @Nullable Set<String> fields, Map<String, ByteIterator> result) {
    byte[] record = db.get(keyOf(table, key));
    if (record == null) {
      return Status.NOT_FOUND;
    }
    result.putAll(decode(record, fields));
    return Status.OK;
  }

  @Override
  @SuppressWarnings({"JdkObsolete", "NonApiType"}) // YCSB's signature.
  public Status scan(
      String table,
      String start,
      int count,
      @Nullable Set<String> fields,
      Vector<HashMap<String, ByteIterator>> result) {
    try (Scan scan =
        db.scan(KeyRange.between(keyOf(table, start), (table + '\1').getBytes(UTF_8)))) {
      scan.stream()
          .limit(count)
          .forEach(entry -> result.add(new HashMap<>(decode(entry.value(), fields))));
    }
    return Status.OK;
  }

  @Override
  public Status update(String table, String key, Map<String, ByteIterator> values) {
    synchronized (RECORD_LOCKS[Math.floorMod(key.hashCode(), RECORD_LOCKS.length)]) {
      Map<String, ByteIterator> record = new HashMap<>();
      if (!read(table, key, null, record).isOk()) {
        return Status.NOT_FOUND;
      }
      record.putAll(values);
      return insert(table, key, record);
    }
  }

  @Override
  public Status insert(String table, String key, Map<String, ByteIterator> values) {
    ByteWriter record = new ByteWriter(1280);
    values.forEach(
        (field, value) -> {
          record.putSized(field.getBytes(UTF_8));
          record.putSized(value.toArray());
        });
    db.put(keyOf(table, key), record.toArray());
    return Status.OK;
  }

  @Override
  public Status delete(String table, String key) {
    db.delete(keyOf(table, key));
    return Status.OK;
  }

  private static byte[] keyOf(String table, String key) {
    return (table + '\0' + key).getBytes(UTF_8);
  }

  private static Map<String, ByteIterator> decode(byte[] record, @Nullable Set<String> fields) {
    Map<String, ByteIterator> values = new HashMap<>();
    for (ByteReader in = new ByteReader(record, 0, record.length); in.hasMore(); ) {
      String field = new String(in.getSized(), UTF_8);
      int length = in.getCount();
      int from = in.skip(length);
      if (fields == null || fields.contains(field)) {
        values.put(field, new ByteArrayByteIterator(record, from, length));
      }
    }
    return values;
  }
}
