# .gitlab-ci.yml: the [benchmark] sections of profgate.ini, and a second suite that is compared with the store.
# For the notes, set the masked variable PROFGATE_TOKEN.
default:
  image: python:3.13-bookworm

include:
  - remote: https://HOST/OWNER/profgate/-/raw/main/ci/gitlab.yml
    inputs:
      source: https://HOST/OWNER/profgate.git
      suite: time
  - remote: https://HOST/OWNER/profgate/-/raw/main/ci/gitlab.yml
    inputs:
      source: https://HOST/OWNER/profgate.git
      suite: calls
      mode: store
      record: python3 -m cProfile -o {out} bench.py
      runs: "1"
      args: --metric calls

# profgate joins the pipelines that your own jobs start.
tests:
  script: python3 -m unittest

# Any key of a job can be set under its name.
profgate-time:
  interruptible: true
  timeout: 30m
