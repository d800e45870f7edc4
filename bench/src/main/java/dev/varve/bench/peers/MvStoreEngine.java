package dev.varve.bench.peers;

import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import org.h2.mvstore.Cursor;
import org.h2.mvstore.MVMap;
import org.h2.mvstore.MVStore;
import org.h2.mvstore.WriteBuffer;
import org.h2.mvstore.type.BasicDataType;
import org.h2.mvstore.type.ByteArrayDataType;
import org.jspecify.annotations.Nullable;

/**
 * H2's MVStore, a B-tree in plain Java. It has no log: a write is safe only after the next commit.
 */
final class MvStoreEngine implements Engine {
  private static final int CACHE_MIB = 1024;

  private final MVStore store;
  private final MVMap<byte[], byte[]> map;

  MvStoreEngine(Path directory) {
    directory.toFile().mkdirs();
    store =
        new MVStore.Builder()
            .fileName(directory.resolve("store.mv").toString())
            .cacheSize(CACHE_MIB)
            .open();
    map =
        store.openMap(
            "entries",
            new MVMap.Builder<byte[], byte[]>()
                .keyType(new KeyType())
                .valueType(ByteArrayDataType.INSTANCE));
  }

  /** Its own type for byte arrays has no order. */
  private static final class KeyType extends BasicDataType<byte[]> {
    @Override
    public int compare(byte[] a, byte[] b) {
      return Arrays.compareUnsigned(a, b);
    }

    @Override
    public int getMemory(byte[] key) {
      return ByteArrayDataType.INSTANCE.getMemory(key);
    }

    @Override
    public void write(WriteBuffer out, byte[] key) {
      ByteArrayDataType.INSTANCE.write(out, key);
    }

    @Override
    public byte[] read(ByteBuffer in) {
      return ByteArrayDataType.INSTANCE.read(in);
    }

    @Override
    public byte[][] createStorage(int size) {
      return new byte[size][];
    }
  }

  /** It keeps the arrays that it is given, and the benchmarks reuse theirs. */
  @Override
  public void put(byte[] key, byte[] value) {
    map.put(key.clone(), value.clone());
  }

  @Override
  public byte @Nullable [] get(byte[] key) {
    return map.get(key);
  }

  @Override
  public void scan(byte[] start, int limit, Visitor visitor) {
    Cursor<byte[], byte[]> entries = map.cursor(start);
    for (int left = limit; left > 0 && entries.hasNext(); left--) {
      visitor.visit(entries.next(), entries.getValue());
    }
  }

  @Override
  public void seek(byte[] start, Visitor visitor) {
    scan(start, 1, visitor);
  }

  @Override
  public void settle() {
    store.commit();
  }

  @Override
  public long diskBytes() {
    return store.getFileStore().size();
  }

  @Override
  public void close() {
    store.close();
  }
}
