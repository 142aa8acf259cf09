import { stopped } from './harness.js';
import { runLoad } from './load.js';
import { reportTable } from './report.js';

/** By contender, over the whole run. */
export const callsMade = new Map();

export async function load(contender, callers, length) {
  const measured = await runLoad(contender, { callers, seconds: length, signal: stopped });
  callsMade.set(contender, (callsMade.get(contender) ?? 0) + measured.calls);
  return measured;
}

export async function compare(contenders, callers, { rounds, seconds }) {
  const roundsByName = new Map(contenders.map(({ name }) => [name, []]));
  for (let round = 0; round < rounds; round++) {
    console.error(`Round ${round + 1} of ${rounds}…`);
    // Each round starts one contender later, so that none always goes first or last.
    for (const index of contenders.keys()) {
      const contender = contenders[(round + index) % contenders.length];
      roundsByName.get(contender.name).push(await load(contender, callers, seconds));
    }
  }
  console.log(`\n${callers === 1 ? 'One caller' : `${callers} callers`}\n\n${reportTable(roundsByName)}\n`);
}
