package io.sinter.guarantees;

import io.sinter.delta.DeltaCommitTest;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.EngineFilter;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;

/** Runs the tests that say they need a guard, for when it has been removed. */
public final class GuardTestRunner {
  private GuardTestRunner() {}

  /** The name of a test that needs the guard and fails, or null. */
  public static String find(String guard) {
    return Stream.of(
            ConcurrentDeletesTest.class,
            ConcurrentTableChangesTest.class,
            DeltaCommitTest.class,
            FailureTest.class,
            LargeTableTest.class,
            PublishingTest.class,
            SpecMoveTest.class,
            BinaryPartitionsTest.class)
        .flatMap(type -> Arrays.stream(type.getDeclaredMethods()))
        .filter(method -> method.isAnnotationPresent(NeedsGuards.class))
        .filter(method -> List.of(method.getAnnotation(NeedsGuards.class).value()).contains(guard))
        .filter(GuardTestRunner::fails)
        .map(Method::getName)
        .findFirst()
        .orElse(null);
  }

  private static boolean fails(Method test) {
    SummaryGeneratingListener listener = new SummaryGeneratingListener();
    LauncherFactory.create()
        .execute(
            LauncherDiscoveryRequestBuilder.request()
                .selectors(DiscoverySelectors.selectMethod(test.getDeclaringClass(), test))
                .filters(EngineFilter.includeEngines("junit-jupiter"))
                .build(),
            listener);
    return listener.getSummary().getTotalFailureCount() > 0;
  }
}
