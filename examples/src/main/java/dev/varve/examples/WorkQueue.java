package dev.varve.examples;

import dev.varve.Varve;
import dev.varve.api.Codecs;
import dev.varve.api.Keyspace;
import dev.varve.api.WriteBatch;
import java.nio.file.Path;
import java.util.Locale;

/**
 * A work queue that loses nothing when it is killed. A job leaves the queue in the same batch that
 * stores its result, so after any crash each job is in exactly one of the two. Kill it and run it
 * again.
 */
public final class WorkQueue {
  private static final long JOBS = 2_000;

  private WorkQueue() {}

  public static void main(String[] args) {
    try (Varve db = Varve.open(Path.of(args.length > 0 ? args[0] : "queue-data"))) {
      Keyspace waiting = db.keyspace("waiting");
      Keyspace results = db.keyspace("results");
      submitOnce(db, waiting);

      var queue = waiting.asMap(Codecs.LONG, Codecs.STRING);
      for (var job = queue.firstEntry(); job != null; job = queue.higherEntry(job.getKey())) {
        byte[] id = Codecs.LONG.encode(job.getKey());
        String result = job.getValue().toUpperCase(Locale.ROOT); // The work. A crash may repeat it.
        db.write(
            new WriteBatch().delete(waiting, id).put(results, id, Codecs.STRING.encode(result)));
        System.out.println("finished job " + job.getKey());
      }
      System.out.println(
          results.asMap(Codecs.LONG, Codecs.STRING).size()
              + " results, "
              + queue.size()
              + " waiting");
    }
  }

  private static void submitOnce(Varve db, Keyspace waiting) {
    byte[] marker = Codecs.STRING.encode("submitted");
    WriteBatch batch = new WriteBatch().ifAbsent(marker).put(marker, new byte[0]);
    for (long id = 0; id < JOBS; id++) {
      batch.put(waiting, Codecs.LONG.encode(id), Codecs.STRING.encode("job " + id));
    }
    db.write(batch);
  }
}
