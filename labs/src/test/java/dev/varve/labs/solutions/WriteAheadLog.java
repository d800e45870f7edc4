package dev.varve.labs.solutions;

import dev.varve.labs.api.LogLab;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.zip.CRC32;

public class WriteAheadLog implements LogLab {
  private static final int HEADER = 12;

  @Override
  public void append(LogFile file, byte[] record) {
    ByteBuffer out = ByteBuffer.allocate(HEADER + record.length);
    out.putInt(record.length).putInt(crc(record, 0, record.length));
    out.putInt(crc(out.array(), 0, 8)).put(record);
    file.append(out.array());
    file.sync();
  }

  @Override
  public List<byte[]> recover(LogFile file) throws DamagedLogException {
    byte[] log = file.readAll();
    ByteBuffer in = ByteBuffer.wrap(log);
    List<byte[]> records = new ArrayList<>();
    int at = 0;
    while (log.length - at >= HEADER) {
      int start = at + HEADER;
      if (crc(log, at, 8) != in.getInt(at + 8)) {
        if (IntStream.range(start, log.length).allMatch(i -> log[i] == 0)) {
          break;
        }
        throw new DamagedLogException("header at " + at);
      }
      int length = in.getInt(at);
      if (length > log.length - start) {
        break;
      }
      if (crc(log, start, length) != in.getInt(at + 4)) {
        if (start + length == log.length) {
          break;
        }
        throw new DamagedLogException("record at " + at);
      }
      records.add(Arrays.copyOfRange(log, start, start + length));
      at = start + length;
    }
    file.truncate(at);
    return records;
  }

  private static int crc(byte[] bytes, int from, int length) {
    CRC32 crc = new CRC32();
    crc.update(bytes, from, length);
    return (int) crc.getValue();
  }
}
