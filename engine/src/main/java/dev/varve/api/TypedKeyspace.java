package dev.varve.api;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.time.Instant;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A keyspace with codecs for its keys and values. Each write is the {@link StoreAccess} method of
 * the same name, and {@code in} gives the same keyspace within a transaction, snapshot, batch or
 * ingestion.
 *
 * <pre>{@code
 * TypedKeyspace<String, Long> stock = db.keyspace("stock").typed(Codecs.STRING, Codecs.LONG);
 * db.transact(tx -> stock.in(tx).compute("pears", left -> left == null ? null : left - 1));
 * }</pre>
 *
 * @param <K> the type of the keys
 * @param <V> the type of the values
 */
public final class TypedKeyspace<K, V> extends TypedReader<K, V> {
  private final Keyspace keyspace;
  private final StoreAccess access;

  TypedKeyspace(Keyspace keyspace, StoreAccess access, Codec<K> keys, Codec<V> values) {
    super(keyspace.name(), access, keys, values);
    this.keyspace = keyspace;
    this.access = access;
  }

  /** The same keyspace within a transaction. */
  public TypedKeyspace<K, V> in(Transaction transaction) {
    return new TypedKeyspace<>(keyspace, transaction.keyspace(keyspace), keys, values);
  }

  /** The same keyspace as a snapshot sees it. */
  public TypedReader<K, V> in(Snapshot snapshot) {
    return new TypedReader<>(keyspace.name(), snapshot.keyspace(keyspace), keys, values);
  }

  /** Adds writes to the same keyspace to a batch. */
  public InBatch in(WriteBatch batch) {
    return new InBatch(requireNonNull(batch, "batch"));
  }

  /** Adds puts into the same keyspace to an ingestion. */
  public InIngestion in(Ingestion ingestion) {
    return new InIngestion(ingestion.keyspace(keyspace));
  }

  /** Sets a value that does not expire. */
  public void put(K key, V value) {
    access.put(keys.encode(key), values.encode(value));
  }

  /** Sets a value that expires after the lifetime. */
  public void put(K key, V value, Duration lifetime) {
    access.put(keys.encode(key), values.encode(value), lifetime);
  }

  /** Sets a value that expires at the deadline. */
  public void put(K key, V value, Instant deadline) {
    access.put(keys.encode(key), values.encode(value), deadline);
  }

  /** Sets the value if the key is absent, and returns whether it did. */
  public boolean putIfAbsent(K key, V value) {
    return access.putIfAbsent(keys.encode(key), values.encode(value));
  }

  /** Sets an expiring value if the key is absent, and returns whether it did. */
  public boolean putIfAbsent(K key, V value, Duration lifetime) {
    return access.putIfAbsent(keys.encode(key), values.encode(value), lifetime);
  }

  /** Removes the key. */
  public void delete(K key) {
    access.delete(keys.encode(key));
  }

  /** Removes a range of encoded keys. */
  public void deleteRange(KeyRange range) {
    access.deleteRange(range);
  }

  /** Adds to a counter. The codec of the values must be {@link Codecs#LONG}. */
  public void add(K key, long amount) {
    access.add(counterKey(key), amount);
  }

  /** The same, with a lifetime for a counter that this creates. */
  public void add(K key, long amount, Duration lifetime) {
    access.add(counterKey(key), amount, lifetime);
  }

  private byte[] counterKey(K key) {
    if (!Codecs.LONG.equals(values)) {
      throw new UnsupportedOperationException("add needs a keyspace whose values are Codecs.LONG");
    }
    return keys.encode(key);
  }

  /** Replaces the value by a function of it, and returns the result. Null stands for absent. */
  public @Nullable V compute(K key, UnaryOperator<@Nullable V> function) {
    byte[] encoded = keys.encode(key);
    return decoder.valueOrNull(encoded, access.compute(encoded, onBytes(encoded, function)));
  }

  /** The same, with a lifetime for a key that this creates. */
  public @Nullable V compute(K key, UnaryOperator<@Nullable V> function, Duration lifetime) {
    byte[] encoded = keys.encode(key);
    return decoder.valueOrNull(
        encoded, access.compute(encoded, onBytes(encoded, function), lifetime));
  }

  private StoreAccess.Remapping onBytes(byte[] key, UnaryOperator<@Nullable V> function) {
    return old -> {
      V value = function.apply(decoder.valueOrNull(key, old));
      return value == null ? null : values.encode(value);
    };
  }

  /** The typed writes of a batch. Each is the {@link WriteBatch} method of the same name. */
  public final class InBatch {
    private final WriteBatch batch;

    private InBatch(WriteBatch batch) {
      this.batch = batch;
    }

    /** Sets a value that does not expire. */
    public InBatch put(K key, V value) {
      batch.put(keyspace, keys.encode(key), values.encode(value));
      return this;
    }

    /** Sets a value that expires this long after the batch is written. */
    public InBatch put(K key, V value, Duration lifetime) {
      batch.put(keyspace, keys.encode(key), values.encode(value), lifetime);
      return this;
    }

    /** Sets a value that expires at the deadline. */
    public InBatch put(K key, V value, Instant deadline) {
      batch.put(keyspace, keys.encode(key), values.encode(value), deadline);
      return this;
    }

    /** Removes the key. */
    public InBatch delete(K key) {
      batch.delete(keyspace, keys.encode(key));
      return this;
    }

    /** Removes a range of encoded keys. */
    public InBatch deleteRange(KeyRange range) {
      batch.deleteRange(keyspace, range);
      return this;
    }

    /** Adds to a counter. The codec of the values must be {@link Codecs#LONG}. */
    public InBatch add(K key, long amount) {
      batch.add(keyspace, counterKey(key), amount);
      return this;
    }

    /** The same, with a lifetime for a counter that this creates. */
    public InBatch add(K key, long amount, Duration lifetime) {
      batch.add(keyspace, counterKey(key), amount, lifetime);
      return this;
    }
  }

  /** The typed puts of an ingestion. */
  public final class InIngestion {
    private final KeyspaceLoader loader;

    private InIngestion(KeyspaceLoader loader) {
      this.loader = loader;
    }

    /** Adds a value that does not expire. */
    public void put(K key, V value) {
      loader.put(keys.encode(key), values.encode(value));
    }

    /** Adds a value that expires at the deadline. */
    public void put(K key, V value, Instant deadline) {
      loader.put(keys.encode(key), values.encode(value), deadline);
    }
  }
}
