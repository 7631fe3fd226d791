package io.sinter.io;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import org.apache.commons.lang3.SerializationUtils;
import org.junit.jupiter.api.Test;

class PackedListTest {
  private final long seed = System.nanoTime();
  private final Random random = new Random(seed);

  private String location() {
    return "s3://lake/db/orders/data/day=%d/00000-0-%s-00001.parquet"
        .formatted(random.nextInt(100), new UUID(random.nextLong(), random.nextLong()));
  }

  @Test
  void actsAsAListHoweverAddsReadsAndCopiesAreMixed() {
    System.out.println("Seed " + seed);
    List<String> model = new ArrayList<>();
    PackedList<String> list = new PackedList<>();
    while (model.size() < 3000) {
      model.add(location());
      list.add(model.get(model.size() - 1));
      int index = random.nextInt(model.size());
      switch (random.nextInt(150)) {
        case 0 -> assertThat(list.get(index)).as("seed %d", seed).isEqualTo(model.get(index));
        case 1 -> list = SerializationUtils.clone(list);
        case 2 -> list.packed();
        default -> {}
      }
    }

    assertThat(list).as("seed %d", seed).isEqualTo(model);
    assertThat(SerializationUtils.serialize(list).length / list.size()).isLessThan(40);
  }

  @Test
  void sortsMoreThanOneRunAndKeepsRepeats() {
    System.out.println("Seed " + seed);
    List<String> values = random.ints(70_000, 0, 50_000).mapToObj(Integer::toString).toList();

    assertThat(PackedList.sorted(PackedList.copyOf(values)))
        .as("seed %d", seed)
        .isEqualTo(values.stream().sorted().toList());
    assertThat(PackedList.sorted(List.of())).isEmpty();
  }
}
