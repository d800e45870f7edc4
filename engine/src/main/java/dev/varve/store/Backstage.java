package dev.varve.store;

import static java.util.Objects.requireNonNull;

import dev.varve.disk.Disk;
import dev.varve.task.Scheduler;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * The way behind {@code Varve} and its builder, for the {@code varve} command. Methods on those two
 * would be public API. They lie above this package, and so appear here as objects.
 */
public final class Backstage {
  /** Implemented by the builder. */
  public interface Door {
    Object open(Object builder, Path directory, Disk disk, Scheduler scheduler);

    Store storeOf(Object varve);
  }

  private static volatile @Nullable Door door;

  private Backstage() {}

  public static void install(Door builderDoor) {
    door = builderDoor;
  }

  /** Whoever has a builder or a store to pass has loaded the class that installs it. */
  public static Door door() {
    return requireNonNull(door);
  }
}
