package io.sinter.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class StatementTest {
  @Test
  void splitsOnlyAtSemicolonsOutsideQuotesAndComments() {
    String script =
        """
        -- it's a title; really
        SELECT 'a;''b', `c;` /*+ HINT(';') */ FROM t; ;
        /* two
           lines; */ SELECT 2 -- trailing;
        ;EXECUTE STATEMENT SET BEGIN INSERT INTO a SELECT CASE WHEN b THEN 1 END; END;
        SELECT 3 // it's over; DROP TABLE t
        -- the end
        """;
    assertThat(Statement.split(script))
        .containsExactly(
            new Statement("SELECT 'a;''b', `c;` /*+ HINT(';') */ FROM t", 2),
            new Statement("SELECT 2", 4),
            new Statement(
                "EXECUTE STATEMENT SET BEGIN INSERT INTO a SELECT CASE WHEN b THEN 1 END; END", 5),
            new Statement("SELECT 3", 6));
  }

  @Test
  void refusesAScriptWithAnOpenQuoteOrComment() {
    assertThatThrownBy(() -> Statement.split("SELECT 1;\r\nSELECT 'a;"))
        .hasMessage("Cannot read the SQL: the ' on line 2 is never closed");
    assertThatThrownBy(() -> Statement.split("SELECT 1; /* " + "x".repeat(1 << 20)))
        .hasMessage("Cannot read the SQL: the /* on line 1 is never closed");
  }
}
