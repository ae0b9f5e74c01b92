# The deployment that `hotel-rfm serve` registers, for teams with Prefect workers. See docs/nightly.md.
# hotel-rfm must be installed where the worker runs, and HOTEL_RFM_CONFIG is the config's path there:
#
#   HOTEL_RFM_CONFIG=/srv/hotel/hotel-rfm.yaml prefect deploy --name nightly --pool hotel-rfm
name: hotel-rfm

# The package is installed on the worker, so no code is pulled.
pull:
  - prefect.deployments.steps.set_working_directory:
      directory: .

deployments:
  - name: nightly
    entrypoint: hotel_rfm.flows.orchestration.flow.segment_guests
    parameters:
      config: "{{ $HOTEL_RFM_CONFIG }}"
    schedules:
      - cron: "0 3 * * *"
        timezone: UTC
        slug: nightly
    concurrency_limit:
      limit: 1
      collision_strategy: ENQUEUE
    work_pool:
      name: hotel-rfm
      job_variables:
        env:
          DO_NOT_TRACK: "1"
          PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY: "false"
          PREFECT_TELEMETRY_ENABLE_RESOURCE_METRICS: "false"
