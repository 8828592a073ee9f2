// Tells which names match. A pattern can take years, so it runs in a worker that can be stopped.

/** @typedef {{flags: Uint8Array} | {problem: string}} Outcome A flag for each name. */

const PATTERN_LIMIT_MS = 2000;

/** The worker is made of this function's text, so it can use nothing else of the page. */
function servePattern() {
  onmessage = (/** @type {MessageEvent<{names: string[], pattern: RegExp}>} */ {data: {names, pattern}}) => {
    postMessage(null);
    postMessage(Uint8Array.from(names, name => Number(pattern.test(name))));
  };
}

const workerAddress = URL.createObjectURL(new Blob([`(${servePattern})()`], {type: 'text/javascript'}));

/** @param {string[]} names @param {string} text @returns {Outcome} */
export function matchText(names, text) {
  const wanted = text.toLowerCase();
  return {flags: Uint8Array.from(names, name => Number(name.toLowerCase().includes(wanted)))};
}

/**
 * @param {string[]} names
 * @param {string} source
 * @param {(outcome: Outcome) => void} report
 * @returns {() => void} Stops it, after which nothing is reported.
 */
export function matchPattern(names, source, report) {
  let pattern;
  try {
    pattern = new RegExp(source, 'i');
  } catch {
    report({problem: 'Not a regular expression'});
    return () => {};
  }
  const worker = new Worker(workerAddress);
  /** @type {number | undefined} */
  let limit;
  const stop = () => {
    clearTimeout(limit);
    worker.onmessage = worker.onerror = null;
    worker.terminate();
  };
  /** @param {Outcome} outcome */
  const finish = outcome => {
    stop();
    report(outcome);
  };
  const giveUp = () => finish({problem: 'That pattern takes too long'});
  worker.onmessage = ({data: flags}) => {
    // The time that a busy machine takes to start a worker is not the pattern's fault.
    if (flags === null) limit = setTimeout(giveUp, PATTERN_LIMIT_MS);
    else finish({flags});
  };
  worker.onerror = event => {
    event.preventDefault();
    finish({problem: 'The browser could not run that pattern'});
  };
  worker.postMessage({names, pattern});
  return stop;
}
