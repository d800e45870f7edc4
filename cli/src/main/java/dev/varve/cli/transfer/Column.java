package dev.varve.cli.transfer;

import dev.varve.cli.io.ByteEncoding;
import dev.varve.cli.io.DataType;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Which column or field holds the keys, or the values.
 *
 * @param role "key" or "value", which is also the option that names it
 * @param chosen the name that the user gave, if any
 */
record Column(String role, @Nullable String chosen, boolean hex, DataType type) {
  /** An exported column's name gives its encoding, as in {@code key_hex}. */
  static String nameFor(String role, ByteEncoding encoding) {
    return encoding == ByteEncoding.TEXT
        ? role
        : role + "_" + encoding.name().toLowerCase(Locale.ROOT);
  }

  String name() {
    return chosen != null ? chosen : role;
  }

  /** The encoding that the name implies, or empty if it is not this column's name. */
  Optional<ByteEncoding> match(String name) {
    String tidy = name.strip();
    for (ByteEncoding encoding : ByteEncoding.values()) {
      if (tidy.regionMatches(true, 0, role, 0, role.length())
          && tidy.equalsIgnoreCase(nameFor(role, encoding))
          && (chosen == null || chosen.equalsIgnoreCase(role) || chosen.equalsIgnoreCase(tidy))) {
        return Optional.of(encoding == ByteEncoding.TEXT ? plain() : encoding);
      }
    }
    return tidy.equalsIgnoreCase(name().strip()) ? Optional.of(plain()) : Optional.empty();
  }

  /** The bytes to store for a cell. A column that is hex by its name has them as they are. */
  byte[] parse(ByteEncoding encoding, String cell) {
    byte[] bytes = encoding.parse(cell);
    return encoding == ByteEncoding.HEX ? bytes : type.fromCell(bytes);
  }

  ByteEncoding plain() {
    return hex ? ByteEncoding.HEX : ByteEncoding.TEXT;
  }

  /** Its place among the names, or -1. Of several that differ in case alone, the exact one wins. */
  int indexIn(List<String> names) {
    int found = -1;
    for (int i = 0; i < names.size(); i++) {
      if (match(names.get(i)).isPresent()) {
        if (found >= 0) {
          return exactIn(names);
        }
        found = i;
      }
    }
    return found;
  }

  private int exactIn(List<String> names) {
    if (chosen == null || Collections.frequency(names, chosen) != 1) {
      throw new IllegalArgumentException(
          "more than one of %s could be the %s; name it exactly with --%s, or rename one"
              .formatted(ByteEncoding.quoteAll(names), role, role));
    }
    return names.indexOf(chosen);
  }
}
