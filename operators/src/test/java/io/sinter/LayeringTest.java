package io.sinter;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.ArchConfiguration;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.sinter.format.fetch.FetchedFile;
import io.sinter.format.fetch.ReadAhead;
import io.sinter.format.orc.OrcBatches;
import io.sinter.format.parquet.read.ChunkPages;
import io.sinter.format.parquet.read.ParquetFile;
import io.sinter.format.parquet.read.ParquetOpener;
import io.sinter.table.SinterOptions;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class LayeringTest {
  private static JavaClasses source;

  @BeforeAll
  static void importSource() {
    ArchConfiguration.get().setResolveMissingDependenciesFromClassPath(false);
    source =
        new ClassFileImporter()
            .importUrl(Sinter.class.getProtectionDomain().getCodeSource().getLocation());
  }

  private static void forbid(String[] packages, String... used) {
    noClasses()
        .that()
        .resideInAnyPackage(packages)
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(used)
        .check(source);
  }

  private static String[] in(String... packages) {
    return packages;
  }

  @Test
  void dependenciesPointOneWay() {
    slices().matching("io.sinter.(*)..").should().beFreeOfCycles().check(source);
    forbid(
        in("io.sinter.table", "io.sinter.work"),
        "io.sinter.plan",
        "io.sinter.format",
        "io.sinter.parquet");
    forbid(
        in("io.sinter.plan", "io.sinter.rewrite", "io.sinter.verify.."),
        "io.sinter.commit",
        "io.sinter.stage");
  }

  @Test
  void flinkStaysAtTheEdge() {
    forbid(
        in(
            "io.sinter.work",
            "io.sinter.plan",
            "io.sinter.format",
            "io.sinter.parquet",
            "io.sinter.rewrite",
            "io.sinter.verify..",
            "io.sinter.commit",
            "io.sinter.stage",
            "io.sinter.upkeep"),
        "org.apache.flink..");
  }

  @Test
  void thePlannerDoesNoIo() {
    forbid(in("io.sinter.plan"), "org.apache.iceberg.io..", "java.nio.file..", "io.sinter.format");
  }

  @Test
  void theGateSharesNoDeleteLogicWithWhatItChecks() {
    forbid(in("io.sinter.verify.."), "io.sinter.rewrite");
    noClasses()
        .that()
        .resideInAPackage("io.sinter.verify..")
        .should()
        .dependOnClassesThat()
        .haveSimpleName("LiveFiles")
        .check(source);
  }

  @Test
  void theGateSharesNothingThatBindsOrDecodesWithTheCopier() {
    forbid(in("io.sinter.verify.."), "io.sinter.format");
    noClasses()
        .that()
        .resideInAPackage("io.sinter.verify..")
        .should()
        .dependOnClassesThat(
            resideInAPackage("io.sinter.parquet")
                .and(
                    not(
                        belongToAnyOf(
                            FetchedFile.class,
                            ReadAhead.class,
                            ParquetFile.class,
                            ParquetOpener.class,
                            ChunkPages.class,
                            OrcBatches.class))))
        .check(source);
  }

  @Test
  void noFileIsReadAsIcebergsGenericRecords() {
    noClasses()
        .should()
        .dependOnClassesThat()
        .haveNameMatching(
            ".*\\.(GenericParquetReaders|GenericOrcReader|PlannedDataReader|IcebergGenerics)")
        .check(source);
  }

  @Test
  void relocatedClassesStayWhereFilesAreDecoded() {
    noClasses()
        .that()
        .resideOutsideOfPackages("io.sinter.parquet", "io.sinter.verify.read")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("org.apache.iceberg.shaded..")
        .check(source);
  }

  @Test
  void whateverElseIsPublicIsMarkedInternal() {
    classes()
        .that()
        .arePublic()
        .and()
        .areTopLevelClasses()
        .and()
        .resideOutsideOfPackage("io.sinter.actions")
        .and()
        .doNotBelongToAnyOf(Sinter.class, SinterOptions.class, Internal.class)
        .should()
        .beAnnotatedWith(Internal.class)
        .check(source);
  }
}
