// HTML's drag and drop, played out from the mouse's events within one frame.
// Chromium hands a drag to the desktop, and an offscreen desktop cancels it at once.
(() => {
  let drag = null;
  let justDropped = false;

  const cancelled = (type, target, mouse, relatedTarget = null) => {
    const { clientX, clientY, screenX, screenY, ctrlKey, shiftKey, altKey } = mouse;
    const event = new DragEvent(type, {
      clientX, clientY, screenX, screenY, ctrlKey, shiftKey, altKey, relatedTarget,
      dataTransfer: drag.data, view: window, bubbles: true, composed: true,
      cancelable: type !== "dragleave" && type !== "dragend",
    });
    return !target.dispatchEvent(event);
  };

  const under = ({ clientX, clientY }) => {
    let found = document.elementFromPoint(clientX, clientY);
    for (let inner; (inner = found?.shadowRoot?.elementFromPoint(clientX, clientY)) && inner !== found; )
      found = inner;
    return found ?? document.documentElement;
  };

  // Whether what is under the mouse would take a drop.
  const hover = (mouse) => {
    const [left, over] = [drag.over, under(mouse)];
    drag.over = over;
    cancelled("drag", drag.source, mouse);
    if (over !== left) {
      cancelled("dragenter", over, mouse, left);
      if (left) cancelled("dragleave", left, mouse, over);
    }
    return cancelled("dragover", over, mouse);
  };

  const begin = (event) => {
    event.preventDefault();
    drag = { source: event.composedPath()[0], over: null, data: new DataTransfer() };
    for (const type of event.dataTransfer.types) drag.data.setData(type, event.dataTransfer.getData(type));
    if (cancelled("dragstart", drag.source, event)) drag = null;
    else drag.source.dispatchEvent(new PointerEvent("pointercancel", { bubbles: true, composed: true }));
  };

  const end = (mouse, dropping) => {
    if (dropping && hover(mouse)) cancelled("drop", drag.over, mouse);
    else if (drag.over) cancelled("dragleave", drag.over, mouse);
    cancelled("dragend", drag.source, mouse);
    drag = null;
    justDropped = true;
  };

  // The page hears nothing of the mouse during a drag, as in any browser.
  const intercept = (type, when, act = () => {}) =>
    addEventListener(type, (event) => {
      if (!event.isTrusted || !when(event)) return;
      event.stopImmediatePropagation();
      act(event);
    }, true);

  intercept("dragstart", () => true, begin);
  intercept("pointermove", () => drag);
  intercept("mousemove", () => drag, (mouse) => (mouse.buttons ? hover(mouse) : end(mouse, false)));
  intercept("pointerup", () => drag);
  intercept("mouseup", () => drag, (mouse) => end(mouse, true));
  intercept("click", (click) => justDropped && click.detail, (click) => click.preventDefault());
  addEventListener("pointerdown", () => (justDropped = false), true);
})();
