package dev.varve.base;

/** Passes on the entries of another cursor. A subclass can leave some out, or change them. */
public abstract class ForwardingCursor extends InternalCursor {
  protected final InternalCursor source;

  protected ForwardingCursor(InternalCursor source) {
    this.source = source;
  }

  /** The source's entry has become the current one. Returns whether to pass it on. */
  protected abstract boolean accept();

  @Override
  public boolean seek(byte[] bound) {
    return findAccepted(source.seek(bound));
  }

  @Override
  public final boolean next() {
    return findAccepted(source.next());
  }

  protected final boolean findAccepted(boolean more) {
    while (more && !(setEntry(source) && accept())) {
      more = source.next();
    }
    return more;
  }

  @Override
  protected final byte[] loadValue() {
    return source.value();
  }
}
