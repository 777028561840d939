/**
 * The site's frames in one parent page, such as the figures of someone's deck. They share an origin and a thread,
 * so each can read the others' state directly, with no storage and no race.
 */

import { site } from "./site";

const MOST_WORKERS = 2;
// A deck unloads the frames that it has passed, and their workers with them. So after this many loans a later frame
// starts the next worker, which is live by the time that it is needed.
const LOANS = 3;
const ENDING_MS = 2500; // Chromium lets a busy worker run for two seconds after it is told to end
const LONGEST_TURN_MS = 20_000;
export const POLL_MS = 250;

/** A frame's own worker, which it has because sharing is refused. */
export interface Lender {
  script: string;
  started: number;
  loans: number;
  /** Have the worker serve this port too, and call back when it ends. */
  lend(port: MessagePort, ended: () => void): void;
  end(): void;
}

interface Neighbour {
  /** Whether its figure is on its way to a first picture. */
  waking: boolean;
  worker: Lender | undefined;
  /** The workers that frames have lately given up. Every frame is told, since the owner may be unloaded. */
  ended: Set<{ at: number }>;
  /** Try again whatever has failed in it. */
  retry?: () => void;
}

let held: Neighbour["worker"];

export const thisFrame: Neighbour = {
  waking: false,
  ended: new Set(),
  get worker() {
    return held;
  },
  set worker(next) {
    const ending = { at: Date.now() };
    if (held) for (const { ended } of everyFrame()) ended.add(ending);
    held = next;
  },
};
Object.assign(globalThis, { valuelabNeighbour: thisFrame });

function others(): Neighbour[] {
  return Array.from({ length: parent === window ? 0 : parent.length }, (_, at) => {
    try {
      return (parent[at] as { valuelabNeighbour?: Neighbour }).valuelabNeighbour;
    } catch {
      return undefined; // another site's frame
    }
  }).filter((each): each is Neighbour => !!each && each !== thisFrame);
}

export const everyFrame = (): Neighbour[] => [thisFrame, ...others()];
export const hasNeighbours = () => others().length > 0;

/** Where this frame's Python should come from: another frame's worker, one of its own, or neither just yet. */
export function findWorker(newcomer: boolean): Lender | "own" | "wait" {
  const lenders = others().flatMap(({ worker }) => (worker?.script === site.worker ? [worker] : []));
  const ended = new Set(everyFrame().flatMap((frame) => [...frame.ended]));
  const room =
    lenders.length + [...ended].filter(({ at }) => Date.now() - at < ENDING_MS).length < MOST_WORKERS;
  const [youngest] = lenders.sort((a, b) => b.started - a.started);
  if (youngest && !(room && newcomer && youngest.loans >= LOANS)) return youngest;
  return room ? "own" : "wait";
}

/** Keep the others waiting until this frame has its picture, unless that takes too long. */
export function holdTurn(ready: Promise<unknown>): void {
  const done = () => {
    thisFrame.waking = false;
  };
  thisFrame.waking = true;
  void ready.then(done);
  setTimeout(done, LONGEST_TURN_MS);
}

/**
 * Wake this frame's figure once it has a size, even out of sight: a deck's next slide is then ready, and so is
 * every page of its PDF. Frames take turns, so that fifteen of them don't freeze the page.
 */
export function wakeInTurn(wake: () => void): void {
  const timer = setInterval(() => {
    if (!(innerWidth && innerHeight) || others().some(({ waking }) => waking)) return;
    clearInterval(timer);
    wake();
  }, POLL_MS);
}
