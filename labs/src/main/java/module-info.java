/** The course's labs: what a student implements, and the checks that judge it. */
@SuppressWarnings("module") // The command is compiled after this module.
module dev.varve.labs {
  requires transitive dev.varve.engine;
  requires dev.varve.filter;
  requires java.compiler;

  exports dev.varve.labs;
  exports dev.varve.labs.api;
  exports dev.varve.labs.simulator to
      dev.varve.cli;
}
