package io.sinter.cluster;

import org.apache.flink.streaming.api.functions.source.SourceFunction;

/** Flink's older source interface, in the package where Flink 1.19 has it. */
@SuppressWarnings("deprecation")
interface LegacySource<T> extends SourceFunction<T> {}
