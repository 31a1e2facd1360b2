"""Exercises Celery, with the server at 127.0.0.1:$PORT as broker and result
backend, and exits 0 if all of it works. The worker loads this file too, for its tasks."""

import contextlib

import celery

from steps import PATIENCE, URL, check, mark, marks, wait_until, worker

app = celery.Celery("celery_driver", broker=URL, backend=URL)
app.conf.update(task_acks_late=True, task_track_started=True, broker_connection_max_retries=1)


@app.task(name="add")
def add(a, b):
    return a + b


@app.task(name="total")
def total(numbers):
    return sum(numbers)


@app.task(name="note")
def note(name):
    return mark(name)


@app.task(name="flaky", bind=True, max_retries=2)
def flaky(self):
    if mark("flaky") < 3:
        raise self.retry(countdown=0.1)
    return "at last"


@app.task(name="failing")
def failing():
    raise ValueError("as planned")


def outcome(result):
    """Asks again now and then: on a busy machine, Celery can subscribe too late for a result's message."""
    for _ in range(PATIENCE // 2):
        with contextlib.suppress(celery.exceptions.TimeoutError):
            return result.get(2, propagate=False)
    return None


def work(early):
    check("a task that was queued before the worker runs", outcome(early) == 3)
    check("priorities and queues work", outcome(add.apply_async((2, 2), queue="low", priority=6)) == 4)
    check("a task waits for its time", outcome(add.apply_async((3, 3), countdown=0.5)) == 6)
    check("a task is retried", outcome(flaky.delay()) == "at last")
    check("a failure is stored", isinstance(outcome(failing.delay()), ValueError))
    check("a chain passes results on", outcome((add.s(1, 1) | add.s(2))()) == 4)
    check("a chord joins its parts", outcome(celery.chord(add.s(i, i) for i in range(5))(total.s())) == 20)

    group = celery.group(add.s(i, 1) for i in range(5))()
    check("a group keeps its order", outcome(group) == [1, 2, 3, 4, 5])
    group.save()
    check("it is restored", app.GroupResult.restore(group.id).completed_count() == 5)
    early.forget()
    check("a result is forgotten", app.AsyncResult(early.id).state == "PENDING")


def control():
    check("the worker answers a broadcast", app.control.ping(timeout=PATIENCE, limit=1))
    revoked = note.apply_async(("revoked",), countdown=3)
    app.control.revoke(revoked.id, reply=True, timeout=PATIENCE, limit=1)
    wait_until("a task is revoked", lambda: app.AsyncResult(revoked.id).state == "REVOKED")
    check("it has not run", marks("revoked") == 0)

    note.apply_async(("late",), queue="low", countdown=3600)
    inspect = app.control.inspect(timeout=PATIENCE, limit=1)
    wait_until("the worker holds a task for later", lambda: "'late'" in str(inspect.scheduled()))


if __name__ == "__main__":
    print("version", celery.__version__, flush=True)
    queued = add.delay(1, 2)
    with worker("celery", "-A", "celery_driver", "worker", "--concurrency", "1", "--queues", "celery,low", "--task-events"):
        work(queued)
        control()
    check("the unfinished task is put back", app.connection().default_channel.queue_purge("low") == 1)
