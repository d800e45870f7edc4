<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.varve</groupId>
    <artifactId>varve-parent</artifactId>
    <version>${revision}</version>
  </parent>

  <artifactId>varve-labs</artifactId>
  <description>Exercises that check themselves, and a compaction simulator</description>

  <properties>
    <maven.install.skip>true</maven.install.skip>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.varve</groupId>
      <artifactId>varve-engine</artifactId>
    </dependency>
  </dependencies>

  <build>
    <resources>
      <resource>
        <!-- A student gets a starter's source. It is compiled too, so that the linters see it. -->
        <directory>src/main/java/dev/varve/labs/starters</directory>
        <targetPath>dev/varve/labs</targetPath>
        <excludes>
          <exclude>package-info.java</exclude>
        </excludes>
      </resource>
      <resource>
        <directory>../docs/labs</directory>
        <targetPath>dev/varve/labs</targetPath>
      </resource>
    </resources>
  </build>
</project>
