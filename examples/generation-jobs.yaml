# generation.yaml, and a limit on how many runs each workspace has going and waiting.
# The sizes of the capacity are examples.
listen: 127.0.0.1:${PORT:-8080}
upstream: ${UPSTREAM:-http://127.0.0.1:3000}

mcp:
  path: /v1/mcp
  refuse_tools_with: http

identity:
  keys: ${KEYS}
  default_plan: free

budgets:
  write:
    per: [key]
    limit: { free: 120/minute, pro: 300/minute, startup: 600/minute, scale: 1200/minute, enterprise: scale }
    refund: failures
  read:
    per: [key]
    limit: 40 x write
  address:
    per: [ip]
    limit: 1000000/minute

capacities:
  generations:
    per: [org]
    running: { free: 2, pro: 10, startup: 20, scale: 40, enterprise: scale }
    queued:  { free: 10, pro: 50, startup: 100, scale: 200, enterprise: scale }
    wait: 30s
    job:
      id: /id
      state: /status
      final: [completed, failed, canceled]
      seen_in: [job_status, cancel_job]
      lease: 30m

overrides:
  - when: { org: contracted }
    limits: { write: 5000/minute }

spends:
  every_request: [address]
  mcp_request: [read]
  reads: [read]
  writes: [write]

operations:
  create_run: { route: POST /v1/generation/runs, tool: runs_create, holds: generations }
  job_status: { route: "GET /v1/jobs/{id}", tool: jobs_status }
  cancel_job: { route: "POST /v1/jobs/{id}/cancel", tool: jobs_cancel }
  preview:    { route: POST /v1/generation/admission-preview, tool: admission_preview, spends: [read] }
