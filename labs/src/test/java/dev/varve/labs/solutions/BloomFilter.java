package dev.varve.labs.solutions;

import dev.varve.labs.api.BloomLab;

public class BloomFilter implements BloomLab {
  private static final double LN2 = Math.log(2);

  @Override
  public int bitsFor(int keys, double rate) {
    return 8 * (int) Math.ceil(-keys * Math.log(rate) / (LN2 * LN2) / 8);
  }

  @Override
  public int hashesFor(int bits, int keys) {
    return (int) Math.max(1, Math.round(LN2 * bits / keys));
  }

  @Override
  public void add(byte[] filter, int hashes, String key) {
    for (int i = 0; i < hashes; i++) {
      int bit = position(filter, key, i);
      filter[bit / 8] |= (byte) (1 << (bit % 8));
    }
  }

  @Override
  public boolean mightContain(byte[] filter, int hashes, String key) {
    for (int probe = 0; probe < hashes; probe++) {
      int bit = position(filter, key, probe);
      if ((filter[bit / 8] & (1 << (bit % 8))) == 0) {
        return false;
      }
    }
    return true;
  }

  private static int position(byte[] filter, String key, int i) {
    long hash = BloomLab.hash(key);
    long first = (int) hash;
    long step = hash >>> 32;
    return Math.floorMod(first + i * step, 8 * filter.length);
  }
}
