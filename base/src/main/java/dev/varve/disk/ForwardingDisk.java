package dev.varve.disk;

import java.nio.file.Path;
import java.util.List;

/** Passes every call on to another disk. A subclass changes a few. */
public abstract class ForwardingDisk implements Disk {
  private final Disk disk;

  protected ForwardingDisk(Disk disk) {
    this.disk = disk;
  }

  @Override
  public WritableFile create(Path file) {
    return disk.create(file);
  }

  @Override
  public WritableFile openToAppend(Path file) {
    return disk.openToAppend(file);
  }

  @Override
  public ReadableFile open(Path file, boolean map) {
    return disk.open(file, map);
  }

  @Override
  public ReadableFile openPinned(Path file, boolean map) {
    return disk.openPinned(file, map);
  }

  @Override
  public long freeBytes(Path directory) {
    return disk.freeBytes(directory);
  }

  @Override
  public boolean exists(Path path) {
    return disk.exists(path);
  }

  @Override
  public boolean isFile(Path path) {
    return disk.isFile(path);
  }

  @Override
  public boolean canWrite(Path directory) {
    return disk.canWrite(directory);
  }

  @Override
  public List<String> list(Path directory) {
    return disk.list(directory);
  }

  @Override
  public void createDirectory(Path directory) {
    disk.createDirectory(directory);
  }

  @Override
  public void rename(Path source, Path target) {
    disk.rename(source, target);
  }

  @Override
  public void delete(Path file) {
    disk.delete(file);
  }

  @Override
  public void syncDirectory(Path directory) {
    disk.syncDirectory(directory);
  }

  @Override
  public boolean link(Path existing, Path name) {
    return disk.link(existing, name);
  }

  @Override
  public Lock lock(Path file, boolean shared) {
    return disk.lock(file, shared);
  }
}
