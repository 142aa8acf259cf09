/** Names what was skipped. With TOOLGATE_TEST_NO_SKIPS, as in CI, a skip fails the run. */
export default class SkipReporter {
  onTestRunEnd(modules) {
    const tests = modules.flatMap((module) => [...module.children.allTests()]);
    const inState = (state) => tests.filter((test) => test.result().state === state);
    const skipped = inState('skipped');
    const names = new Set(skipped.map((test) => (test.parent.type === 'suite' ? test.parent.fullName : test.fullName)));
    for (const name of names) console.log(`Skipped: ${name}`);
    if (skipped.length > 0 && process.env.TOOLGATE_TEST_NO_SKIPS) process.exitCode = 1;
    console.log(`${inState('passed').length} passed, ${inState('failed').length} failed, ${skipped.length} skipped`);
  }
}
