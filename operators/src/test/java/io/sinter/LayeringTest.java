package io.sinter;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaAccess.Predicates.target;
import static com.tngtech.archunit.core.domain.JavaAccess.Predicates.targetOwner;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.assignableTo;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.name;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.ArchConfiguration;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.resolvers.SelectedClassResolverFromClasspath;
import io.sinter.actions.SinterActions;
import io.sinter.commit.loop.CommitLoop;
import io.sinter.format.fetch.FetchedFile;
import io.sinter.format.fetch.ReadAhead;
import io.sinter.format.orc.OrcBatches;
import io.sinter.format.parquet.read.ChunkPages;
import io.sinter.format.parquet.read.ParquetFile;
import io.sinter.format.parquet.read.ParquetOpener;
import io.sinter.format.parquet.read.ThriftReader;
import io.sinter.table.SinterOptions;
import java.util.stream.Stream;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.iceberg.PendingUpdate;
import org.apache.iceberg.TableOperations;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/**
 * The rules that no {@code package-info.java} may relax. {@link PackageInfoTest} holds the rest.
 */
class LayeringTest {
  private static final String[] STAGES =
      in("io.sinter.watch..", "io.sinter.plan..", "io.sinter.rewrite..", "io.sinter.commit..");
  private static final String[] FOUNDATION =
      Stream.of(
              "compat error text io table catalog options snapshot predicate traffic task"
                  .split(" "))
          .map(name -> "io.sinter." + name + "..")
          .toArray(String[]::new);

  private static JavaClasses source;

  @BeforeAll
  static void importSource() {
    // Only Iceberg's own types are looked up, to know which of them are updates.
    ArchConfiguration.get().setClassResolver(SelectedClassResolverFromClasspath.class);
    ArchConfiguration.get().setClassResolverArguments("org.apache.iceberg");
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
    slices().matching("io.sinter.(**)").should().beFreeOfCycles().check(source);
    forbid(FOUNDATION, STAGES);
    forbid(FOUNDATION, "io.sinter.format..", "io.sinter.verify..");
    forbid(STAGES, "io.sinter.schedule..", "io.sinter.upkeep..");
    forbid(in("io.sinter.verify..", "io.sinter.format.."), STAGES);
  }

  @Test
  void stagesMeetOnlyThroughTasks() {
    for (String stage : STAGES) {
      forbid(in(stage), ArrayUtils.removeElement(STAGES, stage));
    }
  }

  @Test
  void flinkStaysAtTheEdge() {
    // Options are declared with Flink's types, so that its users can pass them.
    noClasses()
        .that()
        .resideOutsideOfPackages(
            "io.sinter",
            "io.sinter.actions",
            "io.sinter.compat.flink",
            "io.sinter.flink..",
            "io.sinter.table",
            "io.sinter.options")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("org.apache.flink..")
        .check(source);
    noClasses()
        .that()
        .resideOutsideOfPackages("io.sinter", "io.sinter.flink..", "io.sinter.actions")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("io.sinter.flink..")
        .check(source);
  }

  @Test
  void everyCommitGoesThroughTheLoop() {
    noClasses()
        .that()
        .doNotBelongToAnyOf(CommitLoop.class)
        .should()
        .accessTargetWhere(
            target(name("commit"))
                .and(
                    targetOwner(
                        assignableTo(TableOperations.class).or(assignableTo(PendingUpdate.class)))))
        .check(source);
  }

  @Test
  void thePlannerDoesNoIo() {
    forbid(
        in("io.sinter.plan"),
        "org.apache.iceberg.io..",
        "java.nio.file..",
        "io.sinter.format..",
        "io.sinter.io..");
  }

  @Test
  void theGateSharesNoDeleteLogicWithWhatItChecks() {
    forbid(in("io.sinter.verify.."), "io.sinter.rewrite..");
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
    noClasses()
        .that()
        .resideInAPackage("io.sinter.verify..")
        .should()
        .dependOnClassesThat(
            resideInAPackage("io.sinter.format..")
                .and(
                    not(
                        belongToAnyOf(
                            FetchedFile.class,
                            ReadAhead.class,
                            ParquetFile.class,
                            ParquetOpener.class,
                            ChunkPages.class,
                            ThriftReader.class,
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
        .resideOutsideOfPackages(
            "io.sinter.format..", "io.sinter.verify.read", "io.sinter.verify.splice")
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
        .doNotBelongToAnyOf(Sinter.class, SinterActions.class, SinterOptions.class, Internal.class)
        .should()
        .beAnnotatedWith(Internal.class)
        .check(source);
  }
}
