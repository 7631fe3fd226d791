package io.sinter.cluster;

import org.apache.flink.streaming.api.functions.source.legacy.SourceFunction;

/** Flink's older source interface, in the package where Flink 2.1 has it. */
@SuppressWarnings("deprecation")
interface LegacySource<T> extends SourceFunction<T> {}
