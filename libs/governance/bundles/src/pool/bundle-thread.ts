import { Worker } from 'node:worker_threads';
import { type JsonObject, messageOf } from '@toolgate/contracts';
import { builtFile } from '@toolgate/host';
import { type Bundle, BundleFault, type BundleVerdict } from '../bundle.ts';
import { Phase, PHASE_CELL, type ThreadReply, type ThreadRequest } from '../protocol.ts';
import { startWatchdog } from './watchdog.ts';

/** Room to parse the longest text that is read from the wasm. The wasm's own memory is counted apart. */
const HEAP_MIB = 512;

/** One worker thread, which serves one request at a time and is ended when it overruns. */
export class BundleThread {
  private readonly shared = new Int32Array(new SharedArrayBuffer(2 * Int32Array.BYTES_PER_ELEMENT));
  private worker: Worker | undefined;
  private answer: ((reply: ThreadReply) => void) | undefined;
  private endedBy: BundleFault | undefined;

  get hasEnded(): boolean {
    return this.endedBy !== undefined;
  }

  async evaluate(key: string, { archive, entrypoint }: Bundle, input: JsonObject): Promise<BundleVerdict> {
    try {
      const inputJson = JSON.stringify(input);
      let reply = await this.ask({ key, inputJson });
      if ('notLoaded' in reply) reply = await this.ask({ key, inputJson, archive, entrypoint });
      if ('verdict' in reply) return reply.verdict;
      throw new BundleFault('fault' in reply ? reply.fault : 'the bundle was not loaded; try again');
    } catch (error) {
      if (error instanceof BundleFault) throw error;
      throw new BundleFault(`the call could not be given to the bundle (${messageOf(error)})`, { cause: error });
    }
  }

  /** The request under way fails only once the thread is gone, so that its tenant cannot pile up dying threads. */
  async end(fault: BundleFault): Promise<void> {
    this.endedBy ??= fault;
    await this.worker?.terminate();
    this.answer?.({ fault: this.endedBy.message });
  }

  private ask(request: ThreadRequest): Promise<ThreadReply> {
    if (this.endedBy) throw this.endedBy;
    this.worker ??= this.startWorker();
    Atomics.store(this.shared, PHASE_CELL, Phase.waiting);
    this.worker.postMessage(request);
    const stopWatchdog = startWatchdog(this.shared, request.inputJson.length, (fault) => void this.end(fault));
    return new Promise((resolve) => {
      this.answer = (reply) => {
        this.answer = undefined;
        stopWatchdog();
        resolve(reply);
      };
    });
  }

  private startWorker(): Worker {
    const worker = new Worker(builtFile('bundle-worker.js'), {
      workerData: this.shared,
      // The parent's flags may preload instrumentation, or be ones that a worker refuses.
      execArgv: [],
      resourceLimits: { maxOldGenerationSizeMb: HEAP_MIB },
    });
    worker.on('message', (reply: ThreadReply) => this.hasEnded || this.answer?.(reply));
    worker.on('error', (error: NodeJS.ErrnoException) => {
      // Its message may hold paths of the host.
      void this.end(new BundleFault(`the bundle's thread failed (${error.code ?? error.name}); try again`));
    });
    // During a request, the watchdog's timer keeps the process alive.
    worker.unref();
    return worker;
  }
}
