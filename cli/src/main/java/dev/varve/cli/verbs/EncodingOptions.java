package dev.varve.cli.verbs;

import dev.varve.base.Limits;
import dev.varve.cli.io.Arguments;
import dev.varve.cli.io.ByteEncoding;
import dev.varve.cli.io.UserError;
import java.util.HexFormat;
import picocli.CommandLine.Option;

/** How keys and values are typed and shown. */
final class EncodingOptions {
  @Option(
      names = {"-x", "--hex"},
      description = "Keys and values are typed and shown in hex.")
  private boolean hex;

  @Option(
      names = "--literal",
      description =
          "Take keys and values as typed. Otherwise \\\\ is a backslash and \\xNN a byte.")
  private boolean literal;

  boolean isHex() {
    return hex;
  }

  byte[] parse(String typed) {
    UserError.check(!hex || !literal, "--hex and --literal do not go together");
    if (hex) {
      return ByteEncoding.HEX.parse(typed);
    }
    return literal ? ByteEncoding.TEXT.parse(typed) : Arguments.parse(typed);
  }

  /** Checked here, so that no store is created for a write that would be refused. */
  byte[] parseKey(String typed) {
    byte[] key = parse(typed);
    Limits.checkKey(key);
    return key;
  }

  String show(byte[] bytes) {
    return hex ? HexFormat.of().formatHex(bytes) : Arguments.format(bytes);
  }

  String quote(byte[] bytes) {
    return hex ? '"' + show(bytes) + '"' : Arguments.quote(bytes);
  }
}
