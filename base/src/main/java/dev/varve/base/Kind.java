package dev.varve.base;

/** What an entry says about its key. The code is stored, in three bits. */
public enum Kind {
  /** A tombstone: it hides every older version. */
  DELETE(0),
  PUT(1);

  private final int code;

  Kind(int code) {
    this.code = code;
  }

  public int code() {
    return code;
  }

  public static Kind of(int code) {
    return switch (code) {
      case 0 -> DELETE;
      case 1 -> PUT;
      default -> throw new MalformedException("an entry has the unknown kind " + code);
    };
  }
}
