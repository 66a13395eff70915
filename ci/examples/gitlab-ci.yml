# .gitlab-ci.yml: two suites, one for each way of working. For the notes, set the masked variable PROFGATE_TOKEN.
default:
  image: python:3.13-bookworm

include:
  - remote: https://HOST/OWNER/profgate/-/raw/main/ci/gitlab.yml
    inputs:
      source: https://HOST/OWNER/profgate.git
      suite: time
      record: python3 -m cProfile -o {out} bench.py
  - remote: https://HOST/OWNER/profgate/-/raw/main/ci/gitlab.yml
    inputs:
      source: https://HOST/OWNER/profgate.git
      suite: calls
      mode: store
      record: python3 -m cProfile -o {out} bench.py
      runs: "1"
      args: --metric calls

# Any key of a job can be set under its name.
profgate-time:
  interruptible: true
  timeout: 30m
