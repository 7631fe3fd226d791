package io.sinter.commit.loop;

import io.sinter.Internal;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;

/** What all entries of a manifest have in common. */
@Internal
public record ManifestKind(ManifestContent content, int specId) {
  public static ManifestKind of(ManifestFile manifest) {
    return new ManifestKind(manifest.content(), manifest.partitionSpecId());
  }

  /** That of the manifests which can list the file. */
  public static ManifestKind of(ContentFile<?> file) {
    boolean data = file.content() == FileContent.DATA;
    return new ManifestKind(data ? ManifestContent.DATA : ManifestContent.DELETES, file.specId());
  }
}
