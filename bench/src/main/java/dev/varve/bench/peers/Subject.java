package dev.varve.bench.peers;

import dev.varve.bench.data.Dataset;
import java.nio.file.Path;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/** The parameters that every peer benchmark has, and its open store. */
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init") // JMH fills the parameters.
public abstract class Subject {
  @Param("VARVE")
  public Peer peer;

  @Param("")
  public String directory;

  @Param("")
  public String dataset;

  @Param("NONE")
  public Feature feature;

  Dataset data;
  Engine engine;

  protected Subject() {}

  final void open() {
    data = Dataset.parse(dataset);
    engine = peer.open(Path.of(directory), data, feature);
  }

  final Engine.Lsm lsm() {
    return (Engine.Lsm) engine;
  }

  /** Reads everything, which checks it and fills the engine's caches and mappings. */
  final void warm() {
    new Client().scan(this, 0, data.entries());
  }
}
