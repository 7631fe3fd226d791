package io.sinter.guarantees;

import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Comparator;
import java.util.stream.Stream;
import org.junit.platform.commons.annotation.Testable;
import org.junit.platform.commons.support.AnnotationSupport;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.EngineFilter;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;

/** Runs the tests of races and failures until one fails. */
public final class FirstFailure {
  private FirstFailure() {}

  /** The name of that test, or null. */
  public static String find() {
    return Stream.of(ConcurrentDeletesTest.class, MovingTableTest.class, FailureTest.class)
        .flatMap(
            type ->
                Arrays.stream(type.getDeclaredMethods())
                    .sorted(Comparator.comparing(Method::getName)))
        .filter(method -> AnnotationSupport.isAnnotated(method, Testable.class))
        .toList()
        .stream()
        .filter(FirstFailure::fails)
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
