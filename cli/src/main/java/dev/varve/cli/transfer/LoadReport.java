package dev.varve.cli.transfer;

import dev.varve.cli.io.Screen;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * What a load did.
 *
 * @param keys the distinct keys that it stored
 * @param duplicates the rows that overwrote an earlier row
 * @param duplicateKey the key of one of them, as the command prints keys
 * @param replaced the keys that the store had before
 * @param expired the rows that were past their deadline, and were not stored
 * @param skipped the bad rows, which {@code rows} does not count
 */
public record LoadReport(
    long rows,
    long keys,
    long duplicates,
    @Nullable String duplicateKey,
    long replaced,
    long expired,
    long skipped,
    List<String> remarks) {
  public String summary() {
    StringJoiner text = new StringJoiner("; ");
    text.add("loaded " + Screen.count(keys, "key") + " from " + Screen.count(rows, "row"));
    if (duplicates > 0) {
      text.add(
          Screen.count(duplicates, "duplicate")
              + " overwrote an earlier row, as with the key \""
              + duplicateKey
              + "\"");
    }
    if (replaced > 0) {
      text.add("replaced " + Screen.count(replaced, "key") + " that the store had");
    }
    if (expired > 0) {
      text.add("left out " + Screen.count(expired, "row") + " that had expired");
    }
    if (skipped > 0) {
      text.add("skipped " + Screen.count(skipped, "bad row"));
    }
    return text.toString();
  }
}
