package dev.varve.examples;

import dev.varve.Varve;
import dev.varve.api.ChangeFeed;
import dev.varve.api.Codecs;
import dev.varve.api.Commit;
import dev.varve.api.KeyRange;
import dev.varve.api.Scan;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a standby in a second process, over a socket on loopback. Then it deletes everything by
 * mistake, and restores the moment before from a backup and the saved commits. Give it a directory
 * that does not exist yet.
 */
public final class Replication {
  private static final byte[] ORDERS = Codecs.STRING.encode("orders");

  private Replication() {}

  public static void main(String[] args) throws IOException, InterruptedException {
    Path dir = Path.of(args.length > 0 ? args[0] : "replication-data");
    Instant beforeMistake;
    try (Varve db = Varve.open(dir.resolve("primary"));
        ChangeFeed feed = db.changeFeed("standby");
        ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      db.add(ORDERS, 100);
      db.backup(dir.resolve("backups"));
      Varve.restore(dir.resolve("backups"), dir.resolve("standby"));

      String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
      Process standby =
          new ProcessBuilder(
                  java,
                  "-cp",
                  System.getProperty("java.class.path"),
                  Standby.class.getName(),
                  dir.toString(),
                  String.valueOf(server.getLocalPort()))
              .inheritIO()
              .start();
      server.setSoTimeout(60_000);
      try (Socket socket = server.accept()) {
        db.add(ORDERS, 1);
        beforeMistake = Instant.now();
        Thread.sleep(10);
        db.deleteRange(KeyRange.all());
        send(feed, socket);
      }
      standby.waitFor();
    }

    Varve.restore(dir.resolve("backups"), dir.resolve("restored"));
    try (Varve restored = Varve.open(dir.resolve("restored"));
        Varve saved = Varve.builder().mustExist().open(dir.resolve("commits"));
        Scan commits = saved.scan(KeyRange.all())) {
      commits.stream()
          .map(entry -> Commit.fromByteArray(entry.value()))
          .takeWhile(commit -> !commit.time().isAfter(beforeMistake))
          .forEach(restored::apply); // It ignores those that the backup had.
      System.out.println("restored: " + orders(restored));
    }
  }

  /** A service would go on for ever, on a thread of its own. This stops when it has caught up. */
  private static void send(ChangeFeed feed, Socket socket) throws IOException {
    DataOutputStream out = new DataOutputStream(new BufferedOutputStream(socket.getOutputStream()));
    for (Commit commit = feed.poll(Duration.ZERO);
        commit != null;
        commit = feed.poll(Duration.ZERO)) {
      write(commit, out);
      if (socket.getInputStream().read() < 0) {
        throw new EOFException("the standby has gone; the feed keeps the commit for its return");
      }
      feed.acknowledge(commit);
    }
  }

  /** The second process. It saves each commit, applies it, and only then answers. */
  public static final class Standby {
    private Standby() {}

    public static void main(String[] args) throws IOException {
      Path dir = Path.of(args[0]);
      try (Varve db = Varve.builder().mustExist().open(dir.resolve("standby"));
          Socket socket = new Socket(InetAddress.getLoopbackAddress(), Integer.parseInt(args[1]));
          Varve saved = Varve.open(dir.resolve("commits"))) {
        DataInputStream in = new DataInputStream(socket.getInputStream());
        for (Commit commit = read(in); commit != null; commit = read(in)) {
          saved.put(Codecs.LONG.encode(commit.sequence()), commit.toByteArray());
          db.apply(commit);
          System.out.println("standby: " + orders(db));
          socket.getOutputStream().write(1);
        }
      }
    }
  }

  private static void write(Commit commit, DataOutputStream out) throws IOException {
    byte[] bytes = commit.toByteArray();
    out.writeInt(bytes.length);
    out.write(bytes);
    out.flush();
  }

  /** Null at the end. */
  private static @Nullable Commit read(DataInputStream in) throws IOException {
    try {
      return Commit.fromByteArray(in.readNBytes(in.readInt()));
    } catch (EOFException e) {
      return null;
    }
  }

  private static String orders(Varve db) {
    byte[] count = db.get(ORDERS);
    return (count == null ? 0 : Codecs.LONG.decode(count)) + " orders";
  }
}
