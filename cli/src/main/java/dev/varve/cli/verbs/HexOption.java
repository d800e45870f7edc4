package dev.varve.cli.verbs;

import dev.varve.base.Limits;
import dev.varve.base.Printable;
import dev.varve.cli.io.ByteEncoding;
import java.util.HexFormat;
import picocli.CommandLine.Option;

/** How keys and values are typed and shown. */
final class HexOption {
  @Option(
      names = {"-x", "--hex"},
      description = "Keys and values are typed and shown in hex.")
  private boolean on;

  boolean isOn() {
    return on;
  }

  byte[] parse(String typed) {
    return (on ? ByteEncoding.HEX : ByteEncoding.TEXT).parse(typed);
  }

  /** Checked here, so that no store is created for a write that would be refused. */
  byte[] parseKey(String typed) {
    byte[] key = parse(typed);
    Limits.check("key", key.length, Limits.KEY_BYTES);
    return key;
  }

  String show(byte[] bytes) {
    return on ? HexFormat.of().formatHex(bytes) : Printable.of(bytes);
  }
}
