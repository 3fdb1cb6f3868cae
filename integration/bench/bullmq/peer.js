// BullMQ as a contender. Each line of standard input is a request in JSON, and gets one
// line in reply. bullmq.go describes the fields, and orders.go the traffic.
'use strict';

const readline = require('node:readline');
const { setTimeout: sleep } = require('node:timers/promises');
const { Queue, Worker } = require('bullmq');

let queue, connection;

const data = (serial) => String(serial).padEnd(62); // 64 bytes with JSON's quotes
const key = (serial) => `order-${serial}`;
const between = (least, most) => least + Math.floor(Math.random() * (most - least + 1));
const inParallel = (callers, call) => Promise.all(Array.from({ length: callers }, call));
const offer = (serial, delay) => queue.add('', data(serial), { jobId: key(serial), delay });

async function addAll(count, options) {
  let next = 0;
  await inParallel(2, async () => {
    while (next < count) {
      const jobs = [];
      for (; jobs.length < 1000 && next < count; next++) {
        jobs.push({ name: '', data: data(next), opts: { jobId: key(next), ...options() } });
      }
      await queue.addBulk(jobs);
    }
  });
}

const operations = {
  version: () => ({ version: `${require('bullmq/package.json').version} on Node.js ${process.versions.node}` }),

  async connect({ address, queue: name }) {
    const [host, port] = address.split(':');
    connection = { host, port: Number(port) };
    queue = new Queue(name, { connection });
    await queue.waitUntilReady();
  },

  load: ({ count, leastDelay, mostDelay }) => addAll(count, () => ({ delay: between(leastDelay, mostDelay) })),

  loadReady: ({ count }) => addAll(count, () => ({ removeOnComplete: true })),

  async offer({ count, callers, window, mostDelay }) {
    const began = performance.now();
    let offered = 0;
    await inParallel(callers, async () => {
      while (performance.now() - began < window) await offer(count + offered++, mostDelay);
    });
    return { offered, elapsed: performance.now() - began };
  },

  async pay({ count, leastDelay, mostDelay, perSecond, callers, window }) {
    const open = Array.from({ length: count }, (_, serial) => serial);
    const gone = [], cancels = [], offers = [];
    let offered = 0;
    const began = performance.now();
    const timed = (samples, start) => samples.push([start - began, performance.now() - start]);

    const cancel = async (start) => {
      const i = between(0, open.length - 1), serial = open[i];
      open[i] = open.at(-1);
      open.pop();
      if ((await queue.remove(key(serial))) === 1) gone.push(serial);
      timed(cancels, start);
    };
    const replace = async (start) => {
      const serial = count + offered++;
      await offer(serial, between(leastDelay, mostDelay));
      open.push(serial);
      timed(offers, start);
    };

    if (callers > 0) {
      await inParallel(callers, async () => {
        while (performance.now() - began < window && open.length > count / 2) await cancel(performance.now());
      });
    } else {
      const requests = [];
      for (let i = 0; i < (perSecond * window) / 1000; i++) {
        const start = began + (i * 1000) / perSecond;
        while (performance.now() < start) await sleep(start - performance.now());
        requests.push(cancel(start), replace(start));
      }
      await Promise.all(requests);
    }
    return { offered, gone, cancels, offers, elapsed: performance.now() - began };
  },

  async work({ count, callers }) {
    const gone = [];
    const began = performance.now();
    const worker = new Worker(queue.name, async (job) => Number(job.data), { connection, concurrency: callers });
    await new Promise((resolve, reject) => {
      worker.on('completed', (_, serial) => gone.push(serial) === count && resolve()).on('error', reject);
    });
    const elapsed = performance.now() - began;
    await worker.close();
    return { gone, elapsed };
  },

  async live({ count, perSecond, callers, mostDelay }) {
    const handled = operations.work({ count, callers });
    const began = performance.now();
    for (let serial = 0; serial < count; serial++) {
      const start = began + (serial * 1000) / perSecond;
      while (performance.now() < start) await sleep(start - performance.now());
      await queue.add('', data(serial), { delay: mostDelay, removeOnComplete: true });
    }
    return handled;
  },

  close: () => queue.close(),
};

async function serve() {
  for await (const line of readline.createInterface({ input: process.stdin })) {
    const request = JSON.parse(line);
    let reply;
    try {
      reply = (await operations[request.op](request)) ?? {};
    } catch (error) {
      reply = { error: error.stack };
    }
    console.log(JSON.stringify(reply));
  }
  process.exit();
}

serve();
