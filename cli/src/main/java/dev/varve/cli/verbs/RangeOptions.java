package dev.varve.cli.verbs;

import dev.varve.api.KeyRange;
import dev.varve.cli.io.ByteEncoding;
import dev.varve.cli.io.UserError;
import dev.varve.util.Bytes;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Which range of keys a command is about. With no option, that is all of them. */
final class RangeOptions {
  @Option(names = "--prefix", paramLabel = "KEY", description = "Only keys that start so.")
  private @Nullable String prefix;

  @Option(names = "--from", paramLabel = "KEY", description = "The first key.")
  private @Nullable String from;

  @Option(names = "--until", paramLabel = "KEY", description = "The key to stop before.")
  private @Nullable String until;

  boolean isGiven() {
    return prefix != null || from != null || until != null;
  }

  /** The range as it was typed. */
  String describe() {
    StringJoiner text = new StringJoiner(", ");
    if (prefix != null) {
      text.add("the prefix " + ByteEncoding.quote(prefix));
    }
    if (from != null) {
      text.add("from " + ByteEncoding.quote(from));
    }
    if (until != null) {
      text.add("until " + ByteEncoding.quote(until));
    }
    return text.toString();
  }

  KeyRange range(EncodingOptions encoding) {
    if (prefix != null) {
      UserError.check(
          from == null && until == null, "give --prefix, or --from and --until, but not both");
      return KeyRange.prefix(encoding.parsePrefix(prefix));
    }
    byte[] start = from == null ? Bytes.empty() : encoding.parsePrefix(from);
    return until == null
        ? KeyRange.from(start)
        : KeyRange.between(start, encoding.parsePrefix(until));
  }
}
