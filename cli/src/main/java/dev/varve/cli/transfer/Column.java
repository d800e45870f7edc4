package dev.varve.cli.transfer;

import dev.varve.cli.io.Spelling;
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
record Column(String role, @Nullable String chosen, boolean hex) {
  /** An exported column says in its name how it is spelt. */
  static String nameFor(String role, Spelling spelling) {
    return spelling == Spelling.TEXT ? role : role + "_" + spelling.name().toLowerCase(Locale.ROOT);
  }

  String name() {
    return chosen != null ? chosen : role;
  }

  /** How the column of this name is spelt, if it is the one. */
  Optional<Spelling> match(String name) {
    String tidy = name.strip();
    for (Spelling spelling : Spelling.values()) {
      if (tidy.regionMatches(true, 0, role, 0, role.length())
          && tidy.equalsIgnoreCase(nameFor(role, spelling))
          && (chosen == null || chosen.equalsIgnoreCase(role) || chosen.equalsIgnoreCase(tidy))) {
        return Optional.of(spelling == Spelling.TEXT ? plain() : spelling);
      }
    }
    return tidy.equalsIgnoreCase(name().strip()) ? Optional.of(plain()) : Optional.empty();
  }

  Spelling plain() {
    return hex ? Spelling.HEX : Spelling.TEXT;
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
              .formatted(Spelling.quoteAll(names), role, role));
    }
    return names.indexOf(chosen);
  }
}
