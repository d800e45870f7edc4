package dev.varve.memtable;

import dev.varve.filter.kernel.KeyHash;
import dev.varve.testkit.KeyVersion;
import java.nio.ByteBuffer;
import java.util.List;

final class Memtables {
  private Memtables() {}

  static Memtable of(List<KeyVersion> history) {
    Memtable memtable = new Memtable(64 << 10);
    history.forEach(version -> add(memtable, version));
    return memtable;
  }

  static void add(Memtable memtable, KeyVersion version) {
    byte[] key = version.key();
    byte[] value = version.value();
    byte[] both = ByteBuffer.allocate(key.length + value.length).put(key).put(value).array();
    memtable.add(version.trailer(), KeyHash.of(key), both, 0, key.length, key.length, value.length);
    memtable.publish(version.sequence());
  }
}
