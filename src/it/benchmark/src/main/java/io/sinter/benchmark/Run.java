package io.sinter.benchmark;

/** The figures of one run. A time that was not measured is NaN. */
record Run(
    double seconds,
    double processSeconds,
    double cpuSeconds,
    long peakBytes,
    long bytesWritten,
    FileCounts files,
    double scanSeconds) {}
