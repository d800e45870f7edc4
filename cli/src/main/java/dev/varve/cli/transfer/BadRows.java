package dev.varve.cli.transfer;

import dev.varve.cli.io.Screen;
import dev.varve.cli.io.TextFile;
import dev.varve.cli.io.UserError;
import java.util.ArrayList;
import java.util.List;

/**
 * Decides what a row that cannot be loaded does to the load: it ends it, or is counted and skipped.
 * Doubt about the whole file, such as about its format, does not come here.
 */
final class BadRows {
  private static final int NAMED = 5;

  private final TextFile file;
  private final boolean skip;
  private final List<String> first = new ArrayList<>();
  private long count;

  BadRows(TextFile file, boolean skip) {
    this.file = file;
    this.skip = skip;
  }

  /** Takes one row. If the work throws {@link IllegalArgumentException}, it must have no effect. */
  void attempt(long line, Runnable work) {
    try {
      work.run();
    } catch (IllegalArgumentException e) {
      reject(line, String.valueOf(e.getMessage()));
    }
  }

  void reject(long line, String problem) {
    if (!skip) {
      throw file.error(line, problem + ". To leave out such rows, use --skip-bad-rows");
    } else if (++count <= NAMED) {
      first.add(file.at(line, problem));
    }
  }

  long count() {
    return count;
  }

  /** If too few rows were good, the options are at fault and not the rows. */
  void checkEnoughAreGood(long good, long enough) {
    if (count > 0 && good < enough) {
      throw new UserError(
          (good == 0 ? "no row can be loaded; " : "most rows cannot be loaded; ") + first.get(0));
    }
  }

  /** Names the first few. */
  List<String> remarks() {
    List<String> remarks = new ArrayList<>(first.stream().map(text -> "skipped " + text).toList());
    if (count > NAMED) {
      remarks.add("and skipped " + Screen.count(count - NAMED, "more bad row"));
    }
    return remarks;
  }
}
