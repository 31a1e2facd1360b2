# One benchmark, split over four pods. Each writes its results to the volume
# "results", for `respgauge report` to add up.
apiVersion: batch/v1
kind: Job
metadata:
  name: respgauge
spec:
  completionMode: Indexed
  completions: 4
  parallelism: 4
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: bench
          image: registry.example/respgauge # your own, with the binary and sh
          env:
            - {name: START, value: "START_TIME"} # late enough for every pod to be up
          command:
            - sh
            - -c
            - >-
              exec respgauge bench redis://cache:6379 -t get --rate 20000 --duration 10s -c 200
              --shard $JOB_COMPLETION_INDEX/4 --start-at $START
              --format json > /results/shard-$JOB_COMPLETION_INDEX.json
          volumeMounts:
            - {name: results, mountPath: /results}
      volumes:
        - name: results
          persistentVolumeClaim: {claimName: results}
