package dev.varve.labs.check;

import dev.varve.labs.api.LogLab;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A log's file that knows what a crash would leave of it, at every operation so far. */
final class CrashingFile implements LogLab.LogFile {
  /** What is on the disk after a crash, and how that came about. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Crash(byte[] bytes, Supplier<String> story) {}

  /** The file as it was just after one operation. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Moment(String operation, byte[] bytes, int synced) {
    /** The crashes that keep all of the bytes that were not synced, or none of them. */
    List<Crash> cleanCrashes() {
      return synced == bytes.length
          ? List.of(new Crash(bytes, () -> "The power failed after " + operation + "."))
          : List.of(crash(synced, false), crash(bytes.length, false));
    }

    /** The crashes that keep some of those bytes. The rest are missing, or read as zeros. */
    List<Crash> tornCrashes() {
      return IntStream.range(synced, bytes.length)
          .boxed()
          .flatMap(length -> Stream.of(crash(length, false), crash(length, true)))
          .toList();
    }

    private Crash crash(int length, boolean zeros) {
      return new Crash(
          Arrays.copyOf(Arrays.copyOf(bytes, length), zeros ? bytes.length : length),
          () ->
              Trial.format(
                  "The power failed after %s. Of the %d bytes that were not synced, %d reached the drive%s.",
                  operation,
                  bytes.length - synced,
                  length - synced,
                  zeros ? ", and the rest read as zeros" : ""));
    }
  }

  private final List<Moment> moments = new ArrayList<>();
  private byte[] bytes;
  private int synced;

  CrashingFile(byte[] onDisk) {
    bytes = onDisk;
    synced = onDisk.length;
  }

  @Override
  public byte[] readAll() {
    return bytes.clone();
  }

  @Override
  public void append(byte[] more) {
    bytes = ByteBuffer.allocate(bytes.length + more.length).put(bytes).put(more).array();
    moments.add(now("file.append of " + more.length + " bytes"));
  }

  @Override
  public void sync() {
    synced = bytes.length;
    moments.add(now("file.sync"));
  }

  @Override
  public void truncate(int length) {
    Mistake.unless(
        length >= 0 && length <= bytes.length,
        "file.truncate(%d) was called on a file of %d bytes.",
        length,
        bytes.length);
    bytes = Arrays.copyOf(bytes, length);
    synced = Math.min(synced, length);
    moments.add(now("file.truncate(" + length + ")"));
  }

  Moment now(String operation) {
    return new Moment(operation, bytes, synced);
  }

  /** One moment for each operation since this was last called. */
  List<Moment> takeMoments() {
    List<Moment> taken = List.copyOf(moments);
    moments.clear();
    return taken;
  }
}
