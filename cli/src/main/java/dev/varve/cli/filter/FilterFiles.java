package dev.varve.cli.filter;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.cli.io.AtomicFile;
import dev.varve.cli.io.UserError;
import dev.varve.filter.Filter;
import dev.varve.filter.FilterFormatException;
import java.io.BufferedInputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Arrays;

/** Filters in files. */
final class FilterFiles {
  private FilterFiles() {}

  static Filter read(Path file) {
    try (InputStream in = new BufferedInputStream(new FileInputStream(file.toFile()))) {
      return Filter.readFrom(in);
    } catch (FilterFormatException e) {
      throw new UserError(file + ": " + e.getMessage());
    } catch (IOException e) {
      throw new UserError("cannot read " + e.getMessage());
    }
  }

  /** Refuses to overwrite anything but a filter, in case the user swapped the two file names. */
  static void checkReplaceable(Path file) {
    if (Files.exists(file)) {
      try (InputStream in = Files.newInputStream(file)) {
        boolean isFilter =
            Files.isRegularFile(file)
                && (Files.size(file) == 0
                    || Arrays.equals(in.readNBytes(8), "VarveFlt".getBytes(UTF_8)));
        UserError.check(
            isFilter,
            file + " exists and is not a filter; the filter's name comes first, then the keys'");
      } catch (IOException e) {
        throw new UserError("cannot check " + file + ": " + e);
      }
    }
  }

  /** Replaces the file atomically, so that a failure leaves the old filter intact. */
  static void write(Filter filter, Path file) {
    AtomicFile.write(
        file,
        out -> {
          filter.writeTo(out);
          return filter;
        },
        StandardCopyOption.ATOMIC_MOVE);
  }
}
