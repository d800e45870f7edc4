package dev.varve.cli.verbs;

import dev.varve.api.Codecs;
import dev.varve.api.StoreAccess;
import dev.varve.base.Limits;
import dev.varve.cli.io.Arguments;
import dev.varve.cli.store.OpenStore;
import picocli.CommandLine.Option;

/** Which keyspace a command is about. */
public final class KeyspaceOption {
  @Option(
      names = {"-k", "--keyspace"},
      paramLabel = "NAME",
      description = "Default: the store's own keys.")
  private String name = "";

  public KeyspaceOption() {}

  /** Checked here, so that no store is created for a name that would be refused. */
  public String name() {
    String decoded = Arguments.parseText(name);
    if (!decoded.isEmpty()) {
      Limits.checkName("keyspace", Codecs.STRING.encode(decoded));
    }
    return decoded;
  }

  public StoreAccess in(OpenStore store) {
    return store.existing(Arguments.parseText(name));
  }
}
