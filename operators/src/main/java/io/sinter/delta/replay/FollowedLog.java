package io.sinter.delta.replay;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.sinter.Internal;
import io.sinter.delta.log.LogDirectory;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One table's {@link LogReplay}, which all the stages in a process share. Thread-safe. */
@Internal
public final class FollowedLog {
  /** Each is also held by whoever uses it, so that the heap takes back only those in no use. */
  private static final Cache<String, FollowedLog> ALL =
      Caffeine.newBuilder()
          .executor(Runnable::run)
          .softValues()
          .expireAfterAccess(Duration.ofHours(2))
          .build();

  private @Nullable LogReplay replay;

  private FollowedLog() {}

  public static FollowedLog of(LogDirectory log) {
    return Objects.requireNonNull(ALL.get(log.table(), table -> new FollowedLog()));
  }

  /** One that shares nothing, as in a process of its own. */
  public static FollowedLog unshared() {
    return new FollowedLog();
  }

  /** The table as it is now. An idle one costs two requests. */
  public synchronized DeltaVersion refresh(LogDirectory log) {
    if (replay == null || !replay.follows(log)) {
      replay = null;
      replay = LogReplay.start(log);
    }
    try {
      replay.catchUp(log);
    } catch (Error halfApplied) {
      replay = null;
      throw halfApplied;
    }
    return replay.head(log);
  }
}
