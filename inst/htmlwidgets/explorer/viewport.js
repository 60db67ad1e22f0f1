// Pans and zooms a picture, by mouse, wheel and fingers.

import { clamp } from "./format.js";

export class Viewport {
  /**
   * @param {HTMLElement} frame
   * @param {() => void} moved
   * @param {(target: Element) => void} clicked A press that was no drag.
   */
  constructor(frame, moved, clicked) {
    this.frame = frame;
    this.moved = moved;
    /** Where the picture's origin is in the frame, and its scale. */
    this.x = 0;
    this.y = 0;
    this.scale = 1;
    /** Whether the reader has left the view to us. */
    this.automatic = true;

    /** @type {Map<number, { x: number, y: number }>} */
    const pointers = new Map();
    /** @type {?EventTarget} */
    let pressed = null;
    frame.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      pointers.set(event.pointerId, this.locate(event));
      pressed = pointers.size === 1 ? event.target : null;
      frame.setPointerCapture(event.pointerId);
    });
    frame.addEventListener("pointermove", (event) => {
      const from = pointers.get(event.pointerId);
      if (!from) return;
      const to = this.locate(event);
      if (pressed && Math.hypot(to.x - from.x, to.y - from.y) < 6) return;
      pressed = null;
      pointers.set(event.pointerId, to);
      const other = [...pointers.values()].find((point) => point !== to);
      if (!other) return this.pan(to.x - from.x, to.y - from.y);
      const [before, after] = [from, to].map((point) =>
        Math.max(Math.hypot(point.x - other.x, point.y - other.y), 1),
      );
      this.zoom(after / before, other);
    });
    frame.addEventListener("pointerup", (event) => {
      if (pointers.delete(event.pointerId) && pressed instanceof Element)
        clicked(pressed);
    });
    frame.addEventListener("pointercancel", () => pointers.clear());
    frame.addEventListener(
      "wheel",
      (event) => {
        // Until the picture is clicked, the wheel scrolls the document.
        if (!event.ctrlKey && !frame.matches(":focus")) return;
        event.preventDefault();
        if (Math.abs(event.deltaX) > Math.abs(event.deltaY))
          return this.pan(-event.deltaX, 0);
        const turn = clamp(event.deltaY, -25, 25);
        this.zoom(Math.exp(-turn / 120), this.locate(event));
      },
      { passive: false },
    );
  }

  get width() {
    return this.frame.clientWidth;
  }

  get height() {
    return this.frame.clientHeight;
  }

  /** @param {MouseEvent} event */
  locate(event) {
    const { left, top } = this.frame.getBoundingClientRect();
    return { x: event.clientX - left, y: event.clientY - top };
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  pan(x, y) {
    this.x += x;
    this.y += y;
    this.automatic = false;
    this.moved();
  }

  /** @param {number} factor */
  zoom(factor, about = { x: this.width / 2, y: this.height / 2 }) {
    const scale = clamp(this.scale * factor, 0.05, 3);
    const growth = scale / this.scale - 1;
    this.scale = scale;
    this.pan((this.x - about.x) * growth, (this.y - about.y) * growth);
  }

  /**
   * Moves as little as it can to show a rectangle of the picture.
   * @param {number} left
   * @param {number} top
   * @param {number} right
   * @param {number} bottom
   */
  reveal(left, top, right, bottom) {
    const { scale } = this;
    this.x = clamp(this.x, -left * scale, this.width - right * scale);
    this.y = clamp(this.y, -top * scale, this.height - bottom * scale);
  }
}
