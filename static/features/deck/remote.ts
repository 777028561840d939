/**
 * What a deck and its speaker view say to each other. They use messages, and the view keeps asking, so that either
 * window may be reloaded. Messages also pass between two windows of a single file, which can't touch each other.
 */

import type { RevealApi } from "reveal.js";
import { settings } from "../page/site";

export type Command = "next" | "prev" | "first" | "last" | "black";

/** What the room sees. */
export interface Showing {
  slide: number;
  fragments: number;
  black: boolean;
}

/** The view sends a command, or nothing just to ask. The deck sends what it shows. */
export interface Message {
  command?: Command;
  showing?: Showing;
}

const KEYS: Record<string, Command> = {
  PageDown: "next",
  ArrowRight: "next",
  " ": "next",
  PageUp: "prev",
  ArrowLeft: "prev",
  Home: "first",
  End: "last",
  b: "black",
  B: "black",
  ".": "black",
};

export function commandOf({ key, ctrlKey, metaKey, altKey }: KeyboardEvent): Command | undefined {
  return ctrlKey || metaKey || altKey ? undefined : KEYS[key];
}

/** On a black screen any command only brings the slide back, so that no step goes by unseen. */
export function obey(deck: RevealApi, command: Command): void {
  if (deck.isPaused() || command === "black") deck.togglePause();
  else if (command === "next") deck.next();
  else if (command === "prev") deck.prev();
  else deck.slide(command === "first" ? 0 : deck.getTotalSlides() - 1);
}

// A tab may go on to another deck while the first one's view is open.
const { name } = settings<{ name: string }>("deck");

export function tell(other: Window | null | undefined, message: Message): void {
  other?.postMessage({ deck: name, ...message }, "*"); // a file has no origin to name, and none of this is private
}

/** Hear this deck's messages, from windows of this site. */
export function listen(hear: (message: Message, from: Window) => void): void {
  addEventListener("message", (event) => {
    if (event.origin === origin && event.source && event.data?.deck === name)
      hear(event.data, event.source as Window);
  });
}
