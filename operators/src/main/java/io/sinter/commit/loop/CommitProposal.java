package io.sinter.commit.loop;

import io.sinter.Internal;
import io.sinter.catalog.TableView;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;

/**
 * What one attempt asks of the catalog.
 *
 * @param updated new metadata, built from the attempt's base
 * @param snapshots those that it adds, oldest first; none if it changes only metadata
 * @param files those that the table owns if it lands
 * @param isIn whether a later version of the table shows that it landed
 * @param value what the caller wants to know if it does
 */
@Internal
public record CommitProposal<T>(
    TableMetadata updated,
    List<Snapshot> snapshots,
    Set<String> files,
    Predicate<TableView> isIn,
    T value) {}
