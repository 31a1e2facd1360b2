"""Exercises RQ on the server at 127.0.0.1:$PORT, and exits 0 if all of it works.
The worker loads this file too, for its jobs."""

import time
from datetime import timedelta

import redis
import rq
import rq.command

from steps import PATIENCE, PORT, URL, check, mark, marks, wait_until, worker


def add(a, b):
    return a + b


def flaky():
    if mark("flaky") < 2:
        raise ValueError("as planned")


def endless():
    mark("endless")
    time.sleep(PATIENCE)


def ends_as(what, job, status):
    wait_until(what, lambda: job.get_status() == status)


def work(queue, low):
    """Gives two queues to one worker, which then waits on both."""
    first = queue.enqueue("rq_driver.add", 1, 2)
    dependent = queue.enqueue("rq_driver.add", 2, 2, depends_on=first)
    urgent = queue.enqueue("steps.mark", "urgent", at_front=True, ttl=600)
    many = low.enqueue_many([rq.Queue.prepare_data("steps.mark", ("many",)) for _ in range(3)])
    later = queue.enqueue_in(timedelta(seconds=1), "steps.mark", "later")
    retried = queue.enqueue("rq_driver.flaky", retry=rq.Retry(max=1))
    failing = queue.enqueue("rq_driver.add", 1, "a")
    queue.enqueue("steps.mark", "canceled").cancel()
    check("jobs are in order", queue.job_ids == [urgent.id, first.id, retried.id, failing.id])
    check("queues are listed", {one.name for one in rq.Queue.all(queue.connection)} == {"default", "low"})

    with worker("rq.cli", "worker", "--url", URL, "--with-scheduler", "--name", "one", "default", "low"):
        check("a result is awaited", first.latest_result(timeout=PATIENCE).return_value == 3)
        for job in (dependent, urgent, later, retried, *many):
            ends_as(f"{job.description} finishes", job, "finished")
        check("each job runs once", [marks(name) for name in ("urgent", "many", "later", "canceled")] == [1, 3, 1, 0])
        check("a result is stored", dependent.return_value() == 4)
        check("each attempt is counted", marks("flaky") == 2)
        ends_as("a job fails", failing, "failed")
        check("it is registered", queue.failed_job_registry.get_job_ids() == [failing.id])
        check("the worker is listed", [one.name for one in rq.Worker.all(queue.connection)] == ["one"])

        stopped = queue.enqueue("rq_driver.endless")
        wait_until("a job starts", lambda: marks("endless"))
        rq.command.send_stop_job_command(queue.connection, stopped.id)
        ends_as("a running job is stopped", stopped, "stopped")
    check("the worker is gone", rq.Worker.count(queue.connection) == 0)
    return failing


def work_alone(queue, failed):
    """Gives one queue to a worker, which then takes jobs in another way."""
    queue.failed_job_registry.requeue(failed)
    with worker("rq.cli", "worker", "--url", URL, "default"):
        wait_until("a requeued job runs again", lambda: len(failed.results()) == 2)
        ends_as("a waiting worker is woken", queue.enqueue("rq_driver.add", 1, 1), "finished")
    failed.delete()
    queue.enqueue("rq_driver.add", 1, 1)
    check("a queue is emptied", queue.empty() == 1 and queue.count == 0)


if __name__ == "__main__":
    print("version", rq.VERSION, flush=True)
    connection = redis.Redis("127.0.0.1", PORT)
    default = rq.Queue(connection=connection)
    work_alone(default, work(default, rq.Queue("low", connection=connection)))
