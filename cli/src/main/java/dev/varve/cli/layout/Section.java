package dev.varve.cli.layout;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.base.FormatStamp;
import dev.varve.cli.io.Json;
import dev.varve.disk.ReadableFile;
import dev.varve.error.CorruptionException;
import java.util.List;
import java.util.function.Supplier;

/**
 * A stretch of a file, in words that are safe to print.
 *
 * @param name what lies there, or should
 * @param note its particulars, or what is wrong with it
 * @param contents its entries or pointers, made only when they are asked for
 */
public record Section(
    long offset,
    long length,
    String name,
    String note,
    boolean damaged,
    Supplier<List<String>> contents) {
  static Section of(long offset, long length, String name, String note) {
    return new Section(offset, length, name, note, false, List::of);
  }

  static Section damage(long offset, long length, String name, String problem) {
    return new Section(offset, length, name, problem, true, List::of);
  }

  Section with(Supplier<List<String>> lines) {
    return new Section(offset, length, name, note, damaged, lines);
  }

  /** The stamp that starts a log or a manifest. */
  static Section stamp(FormatStamp stamp, ReadableFile file) {
    try {
      int version = stamp.check(file, 0);
      return of(0, FormatStamp.BYTES, "stamp", stamp.magic() + ", format " + version);
    } catch (CorruptionException e) {
      return damage(0, Math.min(file.size(), FormatStamp.BYTES), "stamp", e.problem());
    }
  }

  /** Unreadable as a crash leaves it, which is no fault of the disk. */
  public boolean isTornTail() {
    return name.equals(LogLayout.TORN_TAIL);
  }

  public ObjectNode toJson() {
    return Json.object()
        .put("offset", offset)
        .put("length", length)
        .put("name", name)
        .put("note", note)
        .put("damaged", damaged);
  }
}
