"""The last step: puts the gate's report into the job summary and the comment. Nothing here bears on the verdict."""

from api import ApiError
from comment import keep_comment
from job import Job, read_job, reports_folder
from log import add_to_summary, annotate, explain, say
from reports import Reports
from settings import choice, given, read_suite


def footer(job: Job, suite: str, reports: Reports) -> str:
    parts = [f"Suite `{suite}`", f"commit {job.commit}", f"[job]({job.url})"]
    artifact = f"{job.url}/artifacts/file/profgate-reports/{suite}/{reports.path('html').name}"
    link = given("report-url") if job.on_github else artifact
    if link and reports.path("html").exists():
        parts.insert(0, f"**[Full report with flame graph]({link})**")
    return "\n" + " \N{MIDDLE DOT} ".join(parts) + "\n"


def publish(job: Job, suite: str, reports: Reports) -> None:
    text = reports.path("markdown").read_text(encoding="utf-8") + footer(job, suite, reports)
    add_to_summary(text)
    if not job.request or choice("comment", "true", "false") == "false":
        return
    fallback = "the job summary has the report" if job.on_github else "the job's log and artifacts have the report"
    if not job.token:
        annotate("notice", f"no comment without {'a token' if job.on_github else 'PROFGATE_TOKEN'}; {fallback}")
        return
    try:
        keep_comment(job, suite, text)
    except ApiError as error:
        need = "pull-requests: write" if job.on_github else "the scope api"
        if error.denied:
            annotate("notice", f"the token may not comment (it is a fork's, or lacks {need}); {fallback}. {error}")
        else:
            annotate("warning", f"the comment is missing or out of date; {fallback}. {error}")
    else:
        say("the comment is up to date")


if __name__ == "__main__":
    try:
        publish(read_job(), read_suite(), Reports(reports_folder(read_suite())))
    except Exception as fault:
        annotate("warning", explain(fault))
