import io.sinter.actions.SinterActions;
import io.sinter.spark.PositionDeleteCases;

/** Runs the cases with Sinter's actions. It needs Sinter's class path, so Maven leaves it out. */
final class SinterPositionDeletes {
  public static void main(String[] args) throws Exception {
    PositionDeleteCases.run(SinterActions.forPaths().withParallelism(1), args[0]);
    System.exit(0);
  }
}
