package dev.varve.bench.filters;

import dev.varve.cli.io.UserError;
import dev.varve.filter.kernel.KeyHash;
import dev.varve.util.Printable;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A key to look up or a prefix to scan, with a fingerprint of the right answer. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record Probe(int keyspace, byte[] key, long answer) {
  private static final long ABSENT = 0;

  static Probe of(int keyspace, byte[] key, byte @Nullable [] value) {
    return new Probe(keyspace, key, fingerprint(value));
  }

  /** Of the length and the start only, so that checking costs little beside the get. */
  private static long fingerprint(byte @Nullable [] value) {
    return value == null
        ? ABSENT
        : (KeyHash.of(value, 0, Math.min(16, value.length)) + 2L * value.length) | 1;
  }

  boolean isPresent() {
    return answer != ABSENT;
  }

  void check(byte @Nullable [] value) {
    if (fingerprint(value) != answer) {
      throw new IllegalStateException("a wrong answer for " + Printable.quoted(key));
    }
  }

  static void write(List<Probe> probes, Path file) {
    try (var out = new DataOutputStream(new BufferedOutputStream(Files.newOutputStream(file)))) {
      out.writeInt(probes.size());
      for (Probe probe : probes) {
        out.writeInt(probe.keyspace);
        out.writeInt(probe.key.length);
        out.write(probe.key);
        out.writeLong(probe.answer);
      }
    } catch (IOException e) {
      throw new UserError("cannot write " + file + ": " + e.getMessage());
    }
  }

  static Probe[] read(Path file) throws IOException {
    try (var in = new DataInputStream(new BufferedInputStream(Files.newInputStream(file)))) {
      Probe[] probes = new Probe[in.readInt()];
      for (int i = 0; i < probes.length; i++) {
        probes[i] = new Probe(in.readInt(), in.readNBytes(in.readInt()), in.readLong());
      }
      return probes;
    }
  }
}
