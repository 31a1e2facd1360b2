// Exercises BullMQ on the server at 127.0.0.1:$PORT, and exits 0 if all of it works.
const assert = require('node:assert/strict');
const { setTimeout: sleep } = require('node:timers/promises');
const { FlowProducer, Queue, QueueEvents, Worker } = require('bullmq');

const PATIENCE = 40_000;
const connection = { host: '127.0.0.1', port: Number(process.env.PORT) };
const ran = [];

function fail(error) {
  console.error('failed:', error);
  process.exit(1);
}

async function waitUntil(what, holds) {
  for (const deadline = Date.now() + PATIENCE; !(await holds()); await sleep(100)) {
    assert(Date.now() < deadline, what);
  }
}

async function perform(job) {
  ran.push(job.name);
  if (job.name === 'failing' || (job.name === 'flaky' && job.attemptsMade === 0)) {
    throw new Error('as planned');
  }
  if (job.name === 'parent') {
    return Object.values(await job.getChildrenValues()).reduce((a, b) => a + b);
  }
  await job.updateProgress(50);
  await job.log('halfway');
  return job.data.n * 2;
}

async function enqueue(queue) {
  await queue.add('second', { n: 1 }, { priority: 2 });
  await queue.add('first', { n: 1 }, { priority: 1 });
  await queue.addBulk([1, 2].map((n) => ({ name: 'bulk', data: { n }, opts: { removeOnComplete: { count: 100, age: 3600 } } })));
  for (const n of [1, 2]) {
    await queue.add('unique', { n }, { deduplication: { id: 'once' } });
  }
  await (await queue.add('removed', {})).remove();
  assert.deepEqual(await queue.getJobCounts('waiting', 'prioritized'), { waiting: 3, prioritized: 2 });
}

async function work(queue, events) {
  const result = async (job) => (await job).waitUntilFinished(events, PATIENCE);
  await waitUntil('the queued jobs run', async () => (await queue.getCompletedCount()) === 5);
  assert.deepEqual(ran, ['bulk', 'bulk', 'unique', 'first', 'second']);

  const plain = await queue.add('plain', { n: 21 });
  assert.equal(await result(plain), 42);
  assert.deepEqual((await queue.getJobLogs(plain.id)).logs, ['halfway']);
  assert.equal(await result(queue.add('delayed', { n: 2 }, { delay: 300 })), 4);
  assert.equal(await result(queue.add('flaky', { n: 3 }, { attempts: 2, backoff: { type: 'fixed', delay: 100 } })), 6);

  const failing = await queue.add('failing', {}, { attempts: 2 });
  await assert.rejects(result(failing), /as planned/);
  await failing.retry();
  await waitUntil('a retried job fails again', async () => (await failing.getState()) === 'failed');

  const postponed = await queue.add('postponed', { n: 4 }, { delay: 3_600_000 });
  await postponed.promote();
  assert.equal(await result(postponed), 8);

  const flows = new FlowProducer({ connection }).on('error', fail);
  const children = [1, 2].map((n) => ({ name: 'child', queueName: queue.name, data: { n } }));
  assert.equal(await result((await flows.add({ name: 'parent', queueName: queue.name, children })).job), 6);
  await flows.close();

  await queue.upsertJobScheduler('often', { every: 200 }, { name: 'repeated', data: { n: 1 } });
  await waitUntil('a job repeats', () => ran.filter((name) => name === 'repeated').length > 2);
  assert(await queue.removeJobScheduler('often'));

  await queue.pause();
  const held = await queue.add('held', { n: 5 });
  assert(await queue.isPaused());
  await queue.resume();
  assert.equal(await result(held), 10);
}

async function main() {
  console.log('version', require('bullmq/package.json').version);
  const queue = new Queue('jobs', { connection }).on('error', fail);
  const events = new QueueEvents('jobs', { connection, lastEventId: '0' }).on('error', fail);
  await enqueue(queue);
  const worker = new Worker('jobs', perform, { connection, limiter: { max: 100, duration: 1000 }, stalledInterval: 500 }).on('error', fail);
  await work(queue, events);
  await worker.close();
  await events.close();

  assert.equal((await queue.clean(0, 100, 'failed')).length, 1);
  await queue.obliterate();
  assert.equal(await queue.getCompletedCount(), 0);
  await queue.close();
}

main().catch(fail);
