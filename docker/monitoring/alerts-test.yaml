# promtool test rules docker/monitoring/alerts-test.yaml
# Each case lists every alert that fires at a given time.
rule_files: [alerts.yaml]
evaluation_interval: 1m
tests:
  - name: a restart is quiet, and a job that stays away is not
    interval: 1m
    input_series:
      - series: flink_taskmanager_job_task_operator_sinter_table_failing{table="db.a", task_attempt_num="0"}
        values: 0x10 stale
      - series: flink_taskmanager_job_task_operator_sinter_table_failing{table="db.a", task_attempt_num="1"}
        values: _x15 0x15 stale
      - series: flink_jobmanager_job_numRestarts{job_name="Sinter"}
        values: 0x10 1x20
    promql_expr_test:
      - eval_time: 14m
        expr: &firing count by (alertname, table) (ALERTS{alertstate="firing"})
        exp_samples: []
      - eval_time: 35m
        expr: *firing
        exp_samples: []
      - eval_time: 42m
        expr: *firing
        exp_samples:
          - {labels: '{alertname="SinterDown"}', value: 1}

  - name: files that are set aside raise a warning, unless their table is failing
    interval: 1m
    input_series:
      - series: flink_taskmanager_job_task_operator_sinter_table_failing{table="db.a"}
        values: 0x30
      - series: flink_taskmanager_job_task_operator_sinter_table_setAsideFiles{table="db.a"}
        values: 3x30
      - series: flink_taskmanager_job_task_operator_sinter_table_failing{table="db.b"}
        values: 1x30
      - series: flink_taskmanager_job_task_operator_sinter_table_setAsideFiles{table="db.b"}
        values: 1x30
      - series: flink_taskmanager_job_task_operator_sinter_table_setAsideFiles{table="db.c"}
        values: 0x30
    promql_expr_test:
      - eval_time: 20m
        expr: *firing
        exp_samples:
          - {labels: '{alertname="SinterFilesSetAside", table="db.a"}', value: 1}
          - {labels: '{alertname="SinterTableFailing", table="db.b"}', value: 1}

  - name: only Sinter's restarts count
    interval: 1m
    input_series:
      - series: flink_taskmanager_job_task_operator_sinter_table_failing{table="db.a"}
        values: 0x70
      - series: flink_jobmanager_job_numRestarts{job_name="Sinter"}
        values: 0x30 1+1x5 6x35
      - series: flink_jobmanager_job_numRestarts{job_name="Ingest"}
        values: 0+1x70
    promql_expr_test:
      - eval_time: 25m
        expr: *firing
        exp_samples: []
      - eval_time: 37m
        expr: *firing
        exp_samples:
          - {labels: '{alertname="SinterRestarting"}', value: 1}
      - eval_time: 70m
        expr: *firing
        exp_samples: []

  - name: a rejection fires for an hour, even one from before the first scrape
    interval: 1m
    input_series:
      - series: flink_taskmanager_job_task_operator_sinter_table_failing{table="db.a"}
        values: 0x100
      - series: flink_taskmanager_job_task_operator_sinter_table_gateRejections{table="db.a"}
        values: 1x100
      - series: flink_taskmanager_job_task_operator_sinter_table_gateRejections{table="db.b"}
        values: 0x69 1x30
      - series: flink_taskmanager_job_task_operator_sinter_table_gateRejections{table="db.c"}
        values: 0x100
    promql_expr_test:
      - eval_time: 1m
        expr: *firing
        exp_samples:
          - {labels: '{alertname="SinterGateRejected", table="db.a"}', value: 1}
      - eval_time: 65m
        expr: *firing
        exp_samples: []
      - eval_time: 71m
        expr: *firing
        exp_samples:
          - {labels: '{alertname="SinterGateRejected", table="db.b"}', value: 1}

  - name: a table that fails for long raises one alert, and a brief failure none
    interval: 1m
    input_series:
      - series: flink_taskmanager_job_task_operator_sinter_table_failing{table="db.a"}
        values: 1x40
      - series: flink_taskmanager_job_task_operator_sinter_table_oldestEqualityDeleteSeconds{table="db.a"}
        values: 8000+60x40
      - series: flink_taskmanager_job_task_operator_sinter_table_failing{table="db.b"}
        values: 0x10 1x10 0x20
    promql_expr_test:
      - eval_time: 14m
        expr: *firing
        exp_samples: []
      - eval_time: 20m
        expr: *firing
        exp_samples:
          - {labels: '{alertname="SinterTableFailing", table="db.a"}', value: 1}

  - name: old equality deletes
    interval: 1m
    input_series:
      - series: flink_taskmanager_job_task_operator_sinter_table_failing{table="db.a"}
        values: 0x150
      - series: flink_taskmanager_job_task_operator_sinter_table_oldestEqualityDeleteSeconds{table="db.a"}
        values: 0+60x150
      - series: flink_taskmanager_job_task_operator_sinter_table_oldestEqualityDeleteSeconds{table="db.b"}
        values: 1900x150
    promql_expr_test:
      - eval_time: 130m
        expr: *firing
        exp_samples: []
      - eval_time: 140m
        expr: *firing
        exp_samples:
          - {labels: '{alertname="SinterTableBehind", table="db.a"}', value: 1}

  - name: a published branch that falls behind, unlike one that keeps up
    interval: 1m
    input_series:
      - series: flink_taskmanager_job_task_operator_sinter_table_failing{table="db.a"}
        values: 0x30
      - series: flink_taskmanager_job_task_operator_sinter_table_publishLagSeconds{table="db.a"}
        values: 0+60x30
      - series: flink_taskmanager_job_task_operator_sinter_table_publishLagSeconds{table="db.b"}
        values: 70x30
    promql_expr_test:
      - eval_time: 18m
        expr: *firing
        exp_samples: []
      - eval_time: 25m
        expr: *firing
        exp_samples:
          - {labels: '{alertname="SinterPublicationBehind", table="db.a"}', value: 1}

  - name: files that pile up, unlike a large steady number
    interval: 1m
    input_series:
      - series: flink_taskmanager_job_task_operator_sinter_table_failing{table="db.a"}
        values: 0x220
      - series: flink_taskmanager_job_task_operator_sinter_table_smallFiles{table="db.a"}
        values: 0+10x220
      - series: flink_taskmanager_job_task_operator_sinter_table_positionDeleteFiles{table="db.a"}
        values: 0x220
      - series: flink_taskmanager_job_task_operator_sinter_table_equalityDeleteFiles{table="db.a"}
        values: 0x220
      - series: flink_taskmanager_job_task_operator_sinter_table_smallFiles{table="db.b"}
        values: 5000x220
      - series: flink_taskmanager_job_task_operator_sinter_table_positionDeleteFiles{table="db.b"}
        values: 5000x220
      - series: flink_taskmanager_job_task_operator_sinter_table_equalityDeleteFiles{table="db.b"}
        values: 0x220
    promql_expr_test:
      - eval_time: 200m
        expr: *firing
        exp_samples: []
      - eval_time: 215m
        expr: *firing
        exp_samples:
          - {labels: '{alertname="SinterFilesPilingUp", table="db.a"}', value: 1}

  - name: eleven failing tables raise one alert
    interval: 1m
    input_series:
      - series: flink_taskmanager_job_task_operator_sinter_table_failing{table="db.t0"}
        values: 1x30
      - series: flink_taskmanager_job_task_operator_sinter_table_failing{table="db.t1"}
        values: 1x30
      - series: flink_taskmanager_job_task_operator_sinter_table_failing{table="db.t2"}
        values: 1x30
      - series: flink_taskmanager_job_task_operator_sinter_table_failing{table="db.t3"}
        values: 1x30
      - series: flink_taskmanager_job_task_operator_sinter_table_failing{table="db.t4"}
        values: 1x30
      - series: flink_taskmanager_job_task_operator_sinter_table_failing{table="db.t5"}
        values: 1x30
      - series: flink_taskmanager_job_task_operator_sinter_table_failing{table="db.t6"}
        values: 1x30
      - series: flink_taskmanager_job_task_operator_sinter_table_failing{table="db.t7"}
        values: 1x30
      - series: flink_taskmanager_job_task_operator_sinter_table_failing{table="db.t8"}
        values: 1x30
      - series: flink_taskmanager_job_task_operator_sinter_table_failing{table="db.t9"}
        values: 1x30
      - series: flink_taskmanager_job_task_operator_sinter_table_failing{table="db.t10"}
        values: 1x30
    promql_expr_test:
      - eval_time: 30m
        expr: *firing
        exp_samples:
          - {labels: '{alertname="SinterManyTablesFailing"}', value: 1}

  - name: eleven tables that are behind raise one alert
    interval: 1m
    input_series:
      - series: flink_taskmanager_job_task_operator_sinter_table_failing{table="db.t0"}
        values: 0x30
      - series: flink_taskmanager_job_task_operator_sinter_table_oldestEqualityDeleteSeconds{table="db.t0"}
        values: 8000x30
      - series: flink_taskmanager_job_task_operator_sinter_table_oldestEqualityDeleteSeconds{table="db.t1"}
        values: 8000x30
      - series: flink_taskmanager_job_task_operator_sinter_table_oldestEqualityDeleteSeconds{table="db.t2"}
        values: 8000x30
      - series: flink_taskmanager_job_task_operator_sinter_table_oldestEqualityDeleteSeconds{table="db.t3"}
        values: 8000x30
      - series: flink_taskmanager_job_task_operator_sinter_table_oldestEqualityDeleteSeconds{table="db.t4"}
        values: 8000x30
      - series: flink_taskmanager_job_task_operator_sinter_table_oldestEqualityDeleteSeconds{table="db.t5"}
        values: 8000x30
      - series: flink_taskmanager_job_task_operator_sinter_table_oldestEqualityDeleteSeconds{table="db.t6"}
        values: 8000x30
      - series: flink_taskmanager_job_task_operator_sinter_table_oldestEqualityDeleteSeconds{table="db.t7"}
        values: 8000x30
      - series: flink_taskmanager_job_task_operator_sinter_table_oldestEqualityDeleteSeconds{table="db.t8"}
        values: 8000x30
      - series: flink_taskmanager_job_task_operator_sinter_table_oldestEqualityDeleteSeconds{table="db.t9"}
        values: 8000x30
      - series: flink_taskmanager_job_task_operator_sinter_table_oldestEqualityDeleteSeconds{table="db.t10"}
        values: 8000x30
    promql_expr_test:
      - eval_time: 30m
        expr: *firing
        exp_samples:
          - {labels: '{alertname="SinterManyTablesBehind"}', value: 1}
