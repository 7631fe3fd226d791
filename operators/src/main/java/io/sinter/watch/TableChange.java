package io.sinter.watch;

import io.sinter.Internal;
import io.sinter.catalog.TableName;
import java.io.Serializable;

/**
 * A table deserves a look.
 *
 * @param managed false once the table is dropped, or is no longer one of the job's
 */
@Internal
public record TableChange(TableName table, boolean managed) implements Serializable {}
