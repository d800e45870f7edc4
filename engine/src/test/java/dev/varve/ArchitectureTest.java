package dev.varve;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.varve.api.BackupInfo;
import dev.varve.api.Ingestion;
import dev.varve.api.Transaction;
import dev.varve.error.DiskFullException;
import dev.varve.task.Mutex;
import dev.varve.write.CommitQueue;
import dev.varve.write.LogSyncer;
import org.junit.jupiter.api.Test;

/** Keeps the kernel apart from the policies around it. */
class ArchitectureTest {
  private static final String[] KERNEL = {
    "dev.varve.read",
    "dev.varve.write",
    "dev.varve.version",
    "dev.varve.compaction",
    "dev.varve.policy"
  };

  private static final JavaClasses STORE =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .withImportOption(location -> !location.contains("testkit"))
          .importPackages("dev.varve");

  @Test
  void theKernelKnowsNothingOfFullDisksTransactionsIngestionBackupsOrTheOpenStore() {
    noClasses()
        .that()
        .resideInAnyPackage(KERNEL)
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "dev.varve",
            "dev.varve.db",
            "dev.varve.space",
            "dev.varve.txn",
            "dev.varve.ingest",
            "dev.varve.feed",
            "dev.varve.tools",
            "dev.varve.keyspace")
        .orShould()
        .dependOnClassesThat()
        .belongToAnyOf(
            DiskFullException.class, Transaction.class, Ingestion.class, BackupInfo.class)
        .check(STORE);
  }

  @Test
  void thePackagesHaveNoCycles() {
    slices().matching("dev.(**)").should().beFreeOfCycles().check(STORE);
  }

  @Test
  void theOnlyLocksAmongTheClassesThatWriteAreTheWriteLockAndThatOfSyncs() {
    noClasses()
        .that()
        .resideInAPackage("dev.varve.write")
        .and()
        .doNotBelongToAnyOf(CommitQueue.class, LogSyncer.class)
        .should()
        .dependOnClassesThat()
        .belongToAnyOf(Mutex.class)
        .check(STORE);
  }
}
