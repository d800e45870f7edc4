package dev.varve.cli.verbs;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.base.Limits;
import dev.varve.cli.io.Arguments;
import dev.varve.cli.io.ByteEncoding;
import dev.varve.cli.io.DataType;
import dev.varve.cli.io.EntryTypes;
import dev.varve.cli.io.Json;
import dev.varve.cli.io.UserError;
import dev.varve.cli.transfer.Row;
import dev.varve.util.Printable;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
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

  @Mixin private TypeOptions typeOptions = new TypeOptions();

  private @Nullable EntryTypes types;

  private EntryTypes types() {
    if (types == null) {
      types = typeOptions.types();
      UserError.check(
          !hex || (types.key().parts().size() == 1 && types.value().parts().size() == 1),
          "--hex and a tuple do not go together; write a part's bytes as \\xNN");
    }
    return types;
  }

  private byte[] parseText(String typed) {
    UserError.check(!hex || !literal, "--hex and --literal do not go together");
    if (hex) {
      return ByteEncoding.HEX.parse(typed);
    }
    return literal ? ByteEncoding.TEXT.parse(typed) : Arguments.parse(typed);
  }

  /** Checked here, so that no store is created for a write that would be refused. */
  byte[] parseKey(String typed) {
    byte[] key = types().key().parse(typed, this::parseText);
    Limits.checkKey(key);
    return key;
  }

  /** The start of a key, which for a tuple is its first parts. */
  byte[] parsePrefix(String typed) {
    return types().key().parsePrefix(typed, this::parseText);
  }

  byte[] parsePrefixToDelete(String typed) {
    UserError.check(
        !types().key().endsInOpenPart(typed),
        "that is a whole key, which as a prefix would match longer keys too; leave out --prefix, or the last part");
    byte[] prefix = parsePrefix(typed);
    Limits.checkKey(prefix);
    return prefix;
  }

  boolean hasKeyType() {
    return !types().key().isPlain();
  }

  byte[] parseValue(String typed) {
    return types().value().parse(typed, this::parseText);
  }

  String showKey(byte[] key) {
    return types().readKey(() -> show(types().key(), key));
  }

  String showValue(byte[] key, byte[] value) {
    return types().readValue(key, () -> show(types().value(), value));
  }

  private String show(DataType type, byte[] bytes) {
    if (!type.isPlain()) {
      return type.format(bytes);
    }
    return hex ? HexFormat.of().formatHex(bytes) : Arguments.format(bytes);
  }

  /** A key or prefix for a message. */
  String label(byte[] key, String typed) {
    return types().key().isPlain() ? Printable.quoted(key) : ByteEncoding.quote(typed);
  }

  /** In full, and in quotes unless it has a type. */
  String quoteKey(byte[] key) {
    return types().key().isPlain() ? quote(key) : showKey(key);
  }

  String quoteValue(byte[] key, byte[] value) {
    return types().value().isPlain() ? quote(value) : showValue(key, value);
  }

  private String quote(byte[] bytes) {
    return hex ? '"' + HexFormat.of().formatHex(bytes) + '"' : Arguments.quote(bytes);
  }

  ObjectNode keyToJson(byte[] key) {
    return types().putKey(Json.object(), key, hex);
  }

  void putValue(ObjectNode json, byte[] key, byte[] value) {
    types().putValue(json, key, value, hex);
  }

  ObjectNode toJson(Row row) {
    return row.toJson(types(), hex);
  }
}
