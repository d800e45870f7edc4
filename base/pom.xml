<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.varve</groupId>
    <artifactId>varve-parent</artifactId>
    <version>${revision}</version>
  </parent>

  <artifactId>varve-base</artifactId>
  <description>The file seam, byte coding, entry keys, the cursor contract and exceptions</description>
</project>
