package io.sinter.benchmark;

/** The figures of one run. A time that was not measured is NaN, and bytes that were not are 0. */
record Run(
    double seconds,
    double processSeconds,
    double cpuSeconds,
    long peakBytes,
    long bytesRead,
    long bytesWritten,
    FileCounts files,
    double scanSeconds) {}
