package io.sinter.flink;

import static org.assertj.core.api.Assertions.assertThat;

import io.sinter.disk.KeyCache;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SharedKeyCacheTest {
  @Test
  void theSubtasksOfAJobShareOneCacheUntilTheLastCloses(@TempDir Path dir) {
    Supplier<KeyCache> caches = () -> new KeyCache(dir, 1, InstantSource.system());
    SharedKeyCache first = new SharedKeyCache("job", caches);
    try (SharedKeyCache second = new SharedKeyCache("job", caches);
        SharedKeyCache other = new SharedKeyCache("other job", caches)) {
      first.close();

      assertThat(second.cache()).isSameAs(first.cache()).isNotSameAs(other.cache());
      assertThat(second.cache().isEnabled()).isTrue();
    }
    assertThat(first.cache().isEnabled()).isFalse();
  }
}
