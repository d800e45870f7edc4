package dev.varve.examples;

import dev.varve.Varve;
import dev.varve.api.Codecs;
import dev.varve.api.Keyspace;
import dev.varve.api.WriteBatch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;

/**
 * Sessions that expire, with a unique index from user to session. Both entries are written in one
 * batch with one lifetime, so they come and go together, and the batch's condition keeps the index
 * unique.
 */
public final class SessionStore {
  private final Varve db;
  private final Keyspace sessions;
  private final Keyspace byUser;

  private SessionStore(Varve db) {
    this.db = db;
    this.sessions = db.keyspace("sessions");
    this.byUser = db.keyspace("sessions by user");
  }

  /** Empty if the user has a session already. */
  private Optional<UUID> logIn(String user, Duration lifetime) {
    UUID token = UUID.randomUUID();
    byte[] name = Codecs.STRING.encode(user);
    byte[] id = Codecs.UUID.encode(token);
    WriteBatch batch =
        new WriteBatch()
            .ifAbsent(byUser, name)
            .put(byUser, name, id, lifetime)
            .put(sessions, id, name, lifetime);
    return db.write(batch) ? Optional.of(token) : Optional.empty();
  }

  private Optional<String> userOf(UUID token) {
    return Optional.ofNullable(sessions.asMap(Codecs.UUID, Codecs.STRING).get(token));
  }

  private void logOut(UUID token) {
    byte[] id = Codecs.UUID.encode(token);
    byte[] name = sessions.get(id);
    if (name != null) { // By now the user may have a newer session, whose index entry must stay.
      db.write(
          new WriteBatch().ifEquals(byUser, name, id).delete(byUser, name).delete(sessions, id));
    }
  }

  public static void main(String[] args) throws IOException, InterruptedException {
    try (Varve db =
        Varve.open(args.length > 0 ? Path.of(args[0]) : Files.createTempDirectory("sessions"))) {
      SessionStore store = new SessionStore(db);
      UUID first = store.logIn("ada", Duration.ofHours(1)).orElseThrow();
      System.out.println("session of " + store.userOf(first).orElseThrow());
      System.out.println(
          "second login allowed: " + store.logIn("ada", Duration.ofHours(1)).isPresent());

      store.logOut(first);
      UUID brief = store.logIn("ada", Duration.ofMillis(20)).orElseThrow();
      Thread.sleep(40);
      System.out.println("expired session found: " + store.userOf(brief).isPresent());
      System.out.println(
          "login after expiry allowed: " + store.logIn("ada", Duration.ofMillis(20)).isPresent());
    }
  }
}
