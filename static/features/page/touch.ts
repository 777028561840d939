/**
 * A finger on a slider. The stock widget jumps to a touch as it lands, before anyone knows whether it is the start
 * of a scroll. Here a touch counts once it has moved sideways or lifted, and the browser takes any other for itself.
 */

import { one } from "./site";

export const SLOP = 6; // pixels that a finger drifts without meaning to

/** Call back with the share of the track, from 0 to 1, that a tap or a drag asks for. */
export function steerByTouch(slider: HTMLElement, slide: (share: number) => void): void {
  const [track, thumb] = [one(slider, ".noUi-base"), one(slider, ".noUi-handle")];
  let touch: { id: number; x: number; y: number; grip?: number; dragging?: boolean } | undefined;

  function follow(x: number): void {
    const { left, width } = track.getBoundingClientRect();
    slide(Math.min(Math.max((x - (touch?.grip ?? 0) - left) / width, 0), 1));
  }

  slider.toggleAttribute("data-steered", true);
  slider.addEventListener("touchstart", (event) => event.stopPropagation(), { capture: true, passive: true });
  slider.addEventListener("pointerdown", (event) => {
    if (event.pointerType === "mouse") return;
    event.preventDefault(); // or a tap would come again as a mouse's press
    slider.setPointerCapture(event.pointerId);
    const { left, width } = thumb.getBoundingClientRect();
    touch = { id: event.pointerId, x: event.clientX, y: event.clientY };
    if (thumb.contains(event.target as Node)) touch.grip = touch.x - (left + width / 2);
  });
  slider.addEventListener("pointermove", ({ pointerId, clientX, clientY }) => {
    if (touch?.id !== pointerId) return;
    touch.dragging ||= Math.abs(clientX - touch.x) > Math.max(SLOP, Math.abs(clientY - touch.y));
    if (touch.dragging) follow(clientX);
  });
  slider.addEventListener("pointerup", ({ pointerId, clientX, clientY }) => {
    if (touch?.id !== pointerId) return;
    const tapped = !touch.dragging && Math.abs(clientY - touch.y) <= 2 * SLOP;
    if (tapped && touch.grip === undefined) follow(clientX);
  });
  slider.addEventListener("lostpointercapture", () => {
    touch = undefined;
  });
}
