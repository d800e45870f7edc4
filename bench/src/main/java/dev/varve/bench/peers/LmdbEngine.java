package dev.varve.bench.peers;

import dev.varve.bench.data.Dataset;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.lmdbjava.Dbi;
import org.lmdbjava.DbiFlags;
import org.lmdbjava.Env;
import org.lmdbjava.EnvFlags;
import org.lmdbjava.GetOp;
import org.lmdbjava.Txn;

/** LMDB through lmdbjava, with direct buffers and a read transaction that each thread renews. */
final class LmdbEngine implements Engine {
  private final Env<ByteBuffer> env;
  private final Dbi<ByteBuffer> db;
  private final ThreadLocal<Session> sessions;

  private record Session(ByteBuffer key, ByteBuffer value, Txn<ByteBuffer> reads) {}

  static {
    // The binding's checks of its arguments cost time, and its makers advise turning them off.
    System.setProperty(Env.DISABLE_CHECKS_PROP, "true");
  }

  private org.lmdbjava.@Nullable Cursor<ByteBuffer> cursor;

  LmdbEngine(Path directory, boolean synced, Dataset data) {
    directory.toFile().mkdirs();
    EnvFlags[] flags =
        synced
            ? new EnvFlags[] {EnvFlags.MDB_NOTLS}
            : new EnvFlags[] {EnvFlags.MDB_NOTLS, EnvFlags.MDB_NOSYNC, EnvFlags.MDB_WRITEMAP};
    env =
        Env.create()
            .setMapSize((1L << 30) + 4 * data.bytes())
            .setMaxReaders(64)
            .open(directory.toFile(), flags);
    db = env.openDbi((byte[]) null, DbiFlags.MDB_CREATE);
    sessions =
        ThreadLocal.withInitial(
            () -> {
              Txn<ByteBuffer> reads = env.txnRead();
              reads.reset();
              return new Session(
                  ByteBuffer.allocateDirect(511),
                  ByteBuffer.allocateDirect(data.valueBytes()),
                  reads);
            });
  }

  private static ByteBuffer filled(ByteBuffer buffer, byte[] bytes) {
    return buffer.clear().put(bytes).flip();
  }

  private static byte[] copy(ByteBuffer buffer) {
    byte[] bytes = new byte[buffer.remaining()];
    buffer.get(bytes);
    return bytes;
  }

  @Override
  public void put(byte[] key, byte[] value) {
    Session session = sessions.get();
    db.put(filled(session.key, key), filled(session.value, value));
  }

  @Override
  public byte @Nullable [] get(byte[] key) {
    Session session = sessions.get();
    session.reads.renew();
    ByteBuffer found = db.get(session.reads, filled(session.key, key));
    byte[] value = found == null ? null : copy(found);
    session.reads.reset();
    return value;
  }

  @Override
  public void scan(byte[] start, int limit, Visitor visitor) {
    Session session = sessions.get();
    session.reads.renew();
    try (var entries = db.openCursor(session.reads)) {
      int left = limit;
      for (boolean more = entries.get(filled(session.key, start), GetOp.MDB_SET_RANGE);
          more;
          more = --left > 0 && entries.next()) {
        visitor.visit(copy(entries.key()), copy(entries.val()));
      }
    }
    session.reads.reset();
  }

  @Override
  public void seek(byte[] start, Visitor visitor) {
    cursor = cursor != null ? cursor : db.openCursor(env.txnRead());
    if (cursor.get(filled(sessions.get().key, start), GetOp.MDB_SET_RANGE)) {
      visitor.visit(copy(cursor.key()), copy(cursor.val()));
    }
  }

  /** A B-tree has no background work. */
  @Override
  public void settle() {}

  @Override
  public long diskBytes() {
    return (env.info().lastPageNumber + 1) * env.stat().pageSize;
  }

  @Override
  public void close() {
    env.sync(true);
    env.close();
  }
}
