# For a Prometheus that scrapes one Sinter job. A fault of one table is a warning. A fault of the
# job, or of more than ten tables, is critical and stands in for their warnings.
groups:
  - name: sinter
    rules:
      # A restart changes Flink's other labels, so these keep only the table's name.
      - record: table:sinter_failing:max
        expr: max by (table) (flink_taskmanager_job_task_operator_sinter_table_failing)
      # Four times the default of equality-delete-max-age.
      - record: table:sinter_behind:max
        expr: |
          max by (table) (flink_taskmanager_job_task_operator_sinter_table_oldestEqualityDeleteSeconds)
            > bool 2 * 3600
      - record: table:sinter_untidy_files:max
        expr: |
          max by (table) (
            flink_taskmanager_job_task_operator_sinter_table_smallFiles
            + flink_taskmanager_job_task_operator_sinter_table_positionDeleteFiles
            + flink_taskmanager_job_task_operator_sinter_table_equalityDeleteFiles
          )

      - alert: SinterDown
        expr: absent(flink_taskmanager_job_task_operator_sinter_table_failing)
        for: 10m
        labels:
          severity: critical
        annotations:
          summary: Sinter reports no table
          description: >-
            The job is not running, is not scraped, or has found no table to keep. Read the
            JobManager's log, and then the TaskManagers'.

      - alert: SinterRestarting
        expr: max(increase(flink_jobmanager_job_numRestarts{job_name="Sinter"}[30m])) > 4
        labels:
          severity: critical
        annotations:
          summary: Sinter restarted about {{ $value | printf "%.0f" }} times in 30 minutes
          description: >-
            Each restart loses the work in flight. Read the job's exceptions in Flink's UI, and look
            for TaskManagers that ran out of memory.

      - alert: SinterGateRejected
        # Unlike increase(), this sees a rejection that came before the first scrape.
        expr: |
          max by (table) (
            flink_taskmanager_job_task_operator_sinter_table_gateRejections > (
              flink_taskmanager_job_task_operator_sinter_table_gateRejections offset 1h
              or 0 * flink_taskmanager_job_task_operator_sinter_table_gateRejections
            )
          )
        labels:
          severity: critical
        annotations:
          summary: A rewrite of {{ $labels.table }} did not match its input
          description: >-
            It was not committed. This is a fault in Sinter or in the store. Keep the TaskManager's
            log and the table's sinter.last-error, and report it.

      - alert: SinterManyTablesFailing
        expr: sum(table:sinter_failing:max) > 10
        for: 10m
        labels:
          severity: critical
        annotations:
          summary: Sinter is failing on {{ $value }} tables
          description: Check the catalog, the store and the credentials. Run sinter status.

      - alert: SinterTableFailing
        expr: table:sinter_failing:max == 1 unless on () sum(table:sinter_failing:max) > 10
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: Sinter is failing on {{ $labels.table }}
          description: Run sinter status {{ $labels.table }} for the error.

      - alert: SinterFilesSetAside
        expr: |
          max by (table) (flink_taskmanager_job_task_operator_sinter_table_setAsideFiles) > 0
          unless table:sinter_failing:max == 1
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: Sinter cannot compact {{ $value }} files of {{ $labels.table }}
          description: Run sinter status {{ $labels.table }} for the files and the way out.

      - alert: SinterManyTablesBehind
        expr: sum(table:sinter_behind:max unless table:sinter_failing:max == 1) > 10
        for: 10m
        labels:
          severity: critical
        annotations:
          summary: Equality deletes are over two hours old in {{ $value }} tables
          description: Run sinter status. If the tables are due, raise the job's parallelism.

      - alert: SinterTableBehind
        expr: |
          table:sinter_behind:max == 1
          unless table:sinter_failing:max == 1
          unless on () sum(table:sinter_behind:max unless table:sinter_failing:max == 1) > 10
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: Equality deletes are over two hours old in {{ $labels.table }}
          description: Run sinter status {{ $labels.table }} for what it waits for.

      # Fifteen times the default of publish-interval.
      - alert: SinterPublicationBehind
        expr: |
          max by (table) (flink_taskmanager_job_task_operator_sinter_table_publishLagSeconds) > 900
          unless table:sinter_failing:max == 1
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: The published branch of {{ $labels.table }} trails by over 15 minutes
          description: Run sinter status {{ $labels.table }} for what it waits for.

      # Append-only tables have no equality deletes to grow old.
      - alert: SinterFilesPilingUp
        expr: |
          table:sinter_untidy_files:max - table:sinter_untidy_files:max offset 3h > 1000
          unless table:sinter_behind:max == 1
          unless table:sinter_failing:max == 1
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.table }} gained {{ $value }} small files and delete files in 3 hours"
          description: Run sinter status {{ $labels.table }} for what it waits for.
