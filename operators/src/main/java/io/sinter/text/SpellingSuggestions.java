package io.sinter.text;

import io.sinter.Internal;
import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Suggests what a misspelt name was meant to be. */
@Internal
public final class SpellingSuggestions {
  private SpellingSuggestions() {}

  /** The valid name that is fewest edits away. There must be at least one. */
  public static String nearest(String typed, Collection<String> valid) {
    String probe = StringUtils.left(typed, 100).toLowerCase(Locale.ROOT);
    LevenshteinDistance distance = LevenshteinDistance.getDefaultInstance();
    return valid.stream()
        .sorted()
        .min(Comparator.comparing(name -> distance.apply(probe, name.toLowerCase(Locale.ROOT))))
        .orElseThrow();
  }
}
