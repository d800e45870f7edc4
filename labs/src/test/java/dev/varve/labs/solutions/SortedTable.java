package dev.varve.labs.solutions;

import dev.varve.labs.api.KeyFilter;
import dev.varve.labs.api.TableLab;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

public class SortedTable implements TableLab {
  private final TreeMap<String, Integer> blockByLastKey = new TreeMap<>();
  private BlockFile file;
  private KeyFilter filter;

  @Override
  public void write(List<Entry> entries, int entriesPerBlock, BlockFile file) throws IOException {
    List<Entry> index = new ArrayList<>();
    for (int start = 0; start < entries.size(); start += entriesPerBlock) {
      int end = Math.min(start + entriesPerBlock, entries.size());
      int block = file.append(encode(entries.subList(start, end)));
      index.add(new Entry(entries.get(end - 1).key(), String.valueOf(block)));
    }
    int indexBlock = file.append(encode(index));
    int filterBlock = file.append(KeyFilter.build(entries.stream().map(Entry::key).toList()));
    file.append(ByteBuffer.allocate(8).putInt(indexBlock).putInt(filterBlock).array());
  }

  @Override
  public void open(BlockFile file, boolean useFilter) throws IOException {
    this.file = file;
    ByteBuffer footer = ByteBuffer.wrap(file.read(file.blockCount() - 1));
    for (Entry entry : read(footer.getInt())) {
      blockByLastKey.put(entry.key(), Integer.valueOf(entry.value()));
    }
    filter = useFilter ? KeyFilter.read(file.read(footer.getInt())) : null;
  }

  @Override
  public String get(String key) throws IOException {
    Map.Entry<String, Integer> block = blockByLastKey.ceilingEntry(key);
    if (block == null || (filter != null && !filter.mightContain(key))) {
      return null;
    }
    for (Entry entry : read(block.getValue())) {
      if (entry.key().equals(key)) {
        return entry.value();
      }
    }
    return null;
  }

  @Override
  public List<Entry> scan(String from, String to) throws IOException {
    List<Entry> found = new ArrayList<>();
    for (int block : blockByLastKey.tailMap(from).values()) {
      for (Entry entry : read(block)) {
        if (entry.key().compareTo(to) >= 0) {
          return found;
        } else if (entry.key().compareTo(from) >= 0) {
          found.add(entry);
        }
      }
    }
    return found;
  }

  private static byte[] encode(List<Entry> entries) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    DataOutputStream out = new DataOutputStream(bytes);
    for (Entry entry : entries) {
      out.writeUTF(entry.key());
      out.writeUTF(entry.value());
    }
    return bytes.toByteArray();
  }

  private List<Entry> read(int block) throws IOException {
    DataInputStream in = new DataInputStream(new ByteArrayInputStream(file.read(block)));
    List<Entry> entries = new ArrayList<>();
    while (in.available() > 0) {
      entries.add(new Entry(in.readUTF(), in.readUTF()));
    }
    return entries;
  }
}
