package dev.varve.cli.io;

import dev.varve.base.Limits;
import java.io.PrintWriter;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.ObjLongConsumer;

/**
 * Reads text of one key a line. A key is its line in UTF-8, spaces and all; blank lines are
 * skipped.
 */
public final class KeyLines {
  private static final String TOO_LONG = "the key is over the limit of 64 KiB";

  private KeyLines() {}

  /** The keys of a file, which must have some. */
  public static List<byte[]> read(Path file, Charset encoding, PrintWriter messages) {
    List<byte[]> keys = new ArrayList<>();
    UserError.check(
        forEach(file, encoding, messages, keys::add) > 0,
        file + " has no keys: it should have one on each line");
    return keys;
  }

  /** Passes each key to the consumer as it is read, and returns the number of keys. */
  public static long forEach(
      Path file, Charset encoding, PrintWriter messages, Consumer<byte[]> keys) {
    AtomicLong count = new AtomicLong();
    try (TextFile text = new TextFile(file, encoding)) {
      forEach(
              text,
              ByteEncoding.TEXT,
              (line, work) -> work.run(),
              (key, line) -> {
                keys.accept(key);
                count.incrementAndGet();
              })
          .ifPresent(new Screen(messages, messages, false)::say);
    }
    return count.get();
  }

  /** Passes on each key with its line number. Returns a warning if a key has spaces round it. */
  public static Optional<String> forEach(
      TextFile text,
      ByteEncoding keyEncoding,
      BiConsumer<Long, Runnable> eachLine,
      ObjLongConsumer<byte[]> keys) {
    AtomicLong firstPadded = new AtomicLong();
    text.limitRows(2L * Limits.KEY_BYTES, TOO_LONG);
    text.forEachLine(
        (line, number) ->
            eachLine.accept(
                number,
                () -> {
                  if (line.strip().length() < line.length()) {
                    firstPadded.compareAndSet(0, number);
                  }
                  byte[] key = keyEncoding.parse(line);
                  if (key.length > Limits.KEY_BYTES) {
                    throw new IllegalArgumentException(TOO_LONG);
                  }
                  keys.accept(key, number);
                }));
    return firstPadded.get() == 0
        ? Optional.empty()
        : Optional.of(text.at(firstPadded.get(), "spaces round a key count as part of it"));
  }
}
