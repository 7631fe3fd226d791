package io.sinter.cli;

import java.util.ResourceBundle;
import org.apache.flink.runtime.util.EnvironmentInformation;
import org.apache.iceberg.IcebergBuild;
import picocli.CommandLine.IVersionProvider;

/** Those of Flink and Iceberg are of the jars at hand, which on a cluster are the cluster's. */
final class Versions implements IVersionProvider {
  @Override
  public String[] getVersion() {
    String sinter = ResourceBundle.getBundle("io.sinter.cli.version").getString("version");
    return new String[] {
      "Sinter " + sinter,
      "Flink " + EnvironmentInformation.getVersion(),
      "Iceberg " + IcebergBuild.version()
    };
  }
}
